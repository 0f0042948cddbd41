/* lanescope's own folders, where the XDG Base Directory Specification puts them. */
#ifndef CORE_BASE_PRIVATE_FOLDER_H
#define CORE_BASE_PRIVATE_FOLDER_H

#include "core/base/error.h"

/* $VARIABLE/lanescope, or else ~/USUAL/lanescope, for the caller to free. NULL with no home. */
char *private_folder_path(const char *variable, const char *usual);

/* Makes it and the folders above it. Fails if it is there and someone else can write in it. */
bool private_folder_make(const char *path, struct error *error);

#endif
