/* The markers of <crashtest/markers.h>, for assembly. They change no register and no flag. */
.macro marker number
    b .Lpast_marker\@
    mov x1, \number
    .byte 213, 3, 32, 31
.Lpast_marker\@:
.endm

.macro mark_begin
    marker 111
.endm

.macro mark_end
    marker 222
.endm

/* Puts one instruction between markers. */
.macro marked instruction:vararg
    mark_begin
    \instruction
    mark_end
.endm
