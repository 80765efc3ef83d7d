#ifndef LAKEWALK_TUI_CLIPBOARD_H
#define LAKEWALK_TUI_CLIPBOARD_H

#include "tui/screen.h"

/* Copies text, with the config's copy_command if there is one and else through
 * the terminal, and says so. */
void clipboard_copy(struct tui *tui, const char *text);

#endif
