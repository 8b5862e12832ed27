#include "inspect/markers.h"

const ct_processor ct_own_processor = CT_X86_64;
