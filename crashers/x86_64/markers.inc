/* The markers of <crashtest/markers.h>, for assembly. They change no register and no flag. */
.macro marker number
    jmp .Lpast_marker\@
    mov $\number, %ebx
    .byte 100, 103, 144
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
