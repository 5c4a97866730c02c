// The ORC library is not compiled with the sanitizers, which must overlook two things in it.

// Protobuf marks its arrays' spare room only where it is compiled with the sanitizer.
extern "C" const char* __asan_default_options() { return "detect_container_overflow=0"; }

// The library loses the statistics that it has read when later ones are damaged.
extern "C" const char* __lsan_default_suppressions() { return "leak:orc::convertColumnStatistics"; }
extern "C" const char* __lsan_default_options() { return "print_suppressions=0"; }

extern "C" const char* __ubsan_default_options() { return "print_stacktrace=1"; }

// The standard library counts an exception's owners in code that is not compiled with ThreadSanitizer.
extern "C" const char* __tsan_default_suppressions() { return "race:exception_ptr::_M_release"; }
