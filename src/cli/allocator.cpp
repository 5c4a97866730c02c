// Replaces operator new and delete for the whole process. Sanitizers bring their own.
#ifndef FIRESTEEL_SANITIZED
#include <mimalloc-new-delete.h>
#endif
