/* A macro's value as a string literal, for a fixed message that names a limit. */
#ifndef CORE_BASE_SPELT_H
#define CORE_BASE_SPELT_H

#define SPELT(macro) SPELT_AS_IS(macro)
#define SPELT_AS_IS(tokens) #tokens

#endif
