#include "report/machine.h"

#include <stdio.h>

ct_name ct_pci_id(int id) {
    ct_name name = {"????"};
    if (id >= 0)
        (void)snprintf(name.text, sizeof name.text, "%04x", (unsigned)id);
    return name;
}

static void add_row(ct_text *text, const char *name, const char *answer, const ct_text *detail) {
    ct_text_add(text, "%-17s %-9s ", name, answer);
    ct_text_add_printable(text, detail->data, detail->size);
    ct_text_add(text, "\n");
}

static void add_signal_stack(ct_text *text, const ct_machine *machine) {
    ct_text_add(text, "%-17s %-9zu bytes at least (AT_MINSIGSTKSZ)", "signal-stack",
                machine->minimum_signal_stack);
    if (machine->signal_frame)
        ct_text_add(text, "; a child's frame took %zu", machine->signal_frame);
    ct_text_add(text, "\n");
}

const char *ct_console_write_machine(ct_text *text, const ct_machine *machine) {
    add_row(text, "observer", machine->observer ? machine->observer : "none",
            &machine->observer_reason);
    add_signal_stack(text, machine);
    add_row(text, "cores", "go", &machine->cores);
    CT_EACH (feature, &machine->features)
        add_row(text, feature->name, feature->is_available ? "yes" : "no", &feature->detail);
    CT_EACH (gpu, &machine->gpus) {
        const char *vendor = ct_gpu_vendor_name(gpu);
        ct_text_add(text, "  gpu:%s:%s   %-9s at ", ct_pci_id(gpu->vendor).text,
                    ct_pci_id(gpu->device).text, vendor ? vendor : "other");
        ct_text_add_printable(text, gpu->address, strlen(gpu->address));
        ct_text_add(text, "\n");
    }
    return NULL;
}
