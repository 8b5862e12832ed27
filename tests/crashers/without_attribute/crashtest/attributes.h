/* Shadows the real header, to build the crashers as they would be without the attribute. */
#ifndef CT_ATTRIBUTES_H
#define CT_ATTRIBUTES_H

#define CT_NO_SANITIZE

#endif
