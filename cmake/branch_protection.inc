/* Marks an AArch64 assembly file as fit for BTI and for signed return addresses. Each of its
 * functions begins with `landing_pad`. */
    .pushsection .note.gnu.property, "a"
    .balign 8
    .long 4, 16, 5 /* the name's size, the data's size, NT_GNU_PROPERTY_TYPE_0 */
    .asciz "GNU"
    .long 0xc0000000, 4, 3, 0 /* GNU_PROPERTY_AARCH64_FEATURE_1_AND, its size, BTI and PAC */
    .popsection

.macro landing_pad
    hint 34 /* bti c */
.endm
