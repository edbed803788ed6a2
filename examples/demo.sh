#!/bin/sh
# A tour of the jobs. `make demo` runs it under `gqd --run`, which sets GQD_SOCKET.
set -eu
cd "$(dirname "$0")"

# Prints the command as it would be typed, and runs it.
show() {
    printf '\n$ gqctl'
    for word; do
        case $word in
        *[!A-Za-z0-9_.=-]*) printf " '%s'" "$word" ;;
        *) printf ' %s' "$word" ;;
        esac
    done
    echo
    gqctl "$@"
}

show load friends friends.csv
show triangles friends
show triangles friends per=vertex top=5
show triangles friends per=edge top=5

show load friends friends.csv labels=kinds.csv replace=true
show match friends diamond
show match friends 'a:conifer-b:broadleaf, b-c:broadleaf, c-a' limit=5
show match friends 'me-friend-theirs' pin=me=hazel induced=true limit=10
show match friends house strategy=search explain=true

show update friends --insert newcomers.csv 'delete=[["elm","hazel"]]' triangles=true
show update friends 'insert=[["elm","hazel"]]' triangles=true

show pagerank friends top=5
show load trails trails.csv weighted=true
show pagerank trails 'personalization=[["gate",1]]'
show tree trails root=gate
show graph.export graph=trails top=5
show load relay relay.csv directed=true
show rank-list graph=relay
show rank-list successors.txt
show sort heights.txt descending=true

show graph.generate graph=kron kind=kron scale=18
printf '\nThe first count prepares the graph. Later ones find it ready.\n'
show triangles kron
show triangles kron
show match kron clique4
show match kron cycle8 limit=3
show pagerank kron top=5
show graph.list
