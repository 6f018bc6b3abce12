package window

/*
#cgo pkg-config: alsa
#include <alsa/asoundlib.h>

static void ignore(const char *file, int line, const char *function, int err, const char *format, ...) {}
static void hush(void) { snd_lib_error_set_handler(ignore); }
*/
import "C"

// On a machine with no sound card ALSA prints a page of complaints, where one line will do.
func init() { C.hush() }
