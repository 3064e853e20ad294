package widgets

// The prebuilt imgui archive calls a symbol that glibc has only from 2.38 on.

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
