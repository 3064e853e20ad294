package widgets

// The prebuilt imgui library calls __isoc23_sscanf, which was added in glibc 2.38. This defines it for older versions.

/*
#include <features.h>
#include <stdarg.h>
#include <stdio.h>

#if defined(__GLIBC__) && !__GLIBC_PREREQ(2, 38)
__attribute__((weak)) int __isoc23_sscanf(const char *text, const char *format, ...) {
	va_list arguments;
	va_start(arguments, format);
	int matched = vsscanf(text, format, arguments);
	va_end(arguments);
	return matched;
}
#endif
*/
import "C"
