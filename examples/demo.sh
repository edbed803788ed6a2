#!/bin/sh
# A tour of the jobs. `make demo` runs it under `gqd --run`, which sets GQD_SOCKET.
set -eu
cd "$(dirname "$0")"

show() {
    printf '\n$ gqctl %s\n' "$*"
    gqctl "$@"
}

show load friends friends.csv
show triangles friends
show triangles friends per=vertex top=5
show triangles friends per=edge top=5

show graph.generate graph=kron kind=kron scale=18
printf '\nThe first count prepares the graph. Later ones find it ready.\n'
show triangles kron
show triangles kron
show graph.list
