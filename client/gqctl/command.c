#include "client/gqctl/command.h"

#include "protocol/spelling.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

/* The short name, or the full one if there is no other. */
static const char *command_name(const struct method *method)
{
    const char *dot = strrchr(method->name, '.');
    return method->command ? method->command : dot ? dot + 1 : method->name;
}

const struct method *command_find(const char *name)
{
    const struct method *method = method_find(name);
    for (size_t i = 0; !method && method_at(i); i++)
        if (strcmp(command_name(method_at(i)), name) == 0)
            method = method_at(i);
    return method;
}

const char *command_that_draws(void)
{
    for (size_t i = 0; method_at(i); i++)
        if (method_at(i)->can_be_drawn)
            return command_name(method_at(i));
    return "";
}

const char *command_guess(const char *name)
{
    struct guess guess = guess_begin(name);
    for (size_t i = 0; method_at(i); i++)
        guess_consider(&guess, command_name(method_at(i)));
    guess_consider(&guess, "help");
    return guess.meant ? guess.meant : guess_method(name);
}

enum status command_fail_unknown(const char *name)
{
    const char *meant = command_guess(name);
    return meant ? fail(STATUS_USAGE, "there is no command '%s'; did you mean '%s'?", name, meant)
                 : fail(STATUS_USAGE, "there is no command '%s'; see 'gqctl --help'", name);
}

const struct param *command_argument(const struct method *method, size_t index)
{
    const struct param *param;
    for (size_t i = 0; (param = method_param_at(method, i)); i++)
        if ((param->required || param->alternative) && index-- == 0)
            break;
    return param;
}

bool command_argument_is_file(const struct param *param)
{
    return param->type == PARAM_EDGES || param->type == PARAM_NUMBERS;
}

const struct param *command_file_alternative(const struct method *method, const struct param *param)
{
    const struct param *other =
        param->alternative ? method_param(method, param->alternative) : NULL;
    return other && other->type == PARAM_GRAPH ? other : NULL;
}

struct synopsis command_synopsis(const struct method *method)
{
    struct synopsis synopsis;
    size_t name_length = snprintf(synopsis.text, sizeof synopsis.text, "%s", command_name(method));
    const struct param *param;
    for (size_t i = 0; (param = command_argument(method, i)); i++) {
        size_t length = strlen(synopsis.text);
        snprintf(synopsis.text + length, sizeof synopsis.text - length, " %s%s",
                 command_argument_is_file(param) ? "file" : param->name,
                 command_file_alternative(method, param) ? "|@file" : "");
    }
    for (char *at = synopsis.text + name_length; *at; at++)
        *at = (char)toupper((unsigned char)*at);
    param = command_argument(method, 0);
    if (param && param->alternative && strcmp(param->alternative, "graph") == 0) {
        size_t length = strlen(synopsis.text);
        snprintf(synopsis.text + length, sizeof synopsis.text - length, "|graph=NAME");
    }
    return synopsis;
}
