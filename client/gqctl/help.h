#pragma once

#include "client/gqctl/status.h"

void help_overview(FILE *stream);
enum status help_command(FILE *stream, const char *name);
