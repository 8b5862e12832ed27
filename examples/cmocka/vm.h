/* The code under test: three operations of a virtual machine. */
#ifndef VM_H
#define VM_H

/* After this, a division by zero yields some value. Returns 0 or an errno value. */
int vm_install_handlers(void);

int vm_divide(int dividend, int divisor);
int vm_load(const int *address);

/* Aborts on an opcode that it does not know. */
void vm_execute(int opcode);

#endif
