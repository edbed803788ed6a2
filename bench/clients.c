/* clients SOCKET GRAPH TRIANGLES CLIENTS REQUESTS: each client is a thread with a connection of its
 * own, which asks for the count again as soon as it has checked the last answer. Prints JSON. */
#include "client/lib/gqd.h"
#include "runtime/control.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

enum { WARM_UP_REQUESTS = 100, TIMEOUT_MS = 60000 };

static const char *socket_path, *graph;
static long long expected_triangles;
static size_t requests_each;
static pthread_barrier_t all_ready;

static void fail(const char *why)
{
    fprintf(stderr, "clients: %s\n", why);
    exit(EXIT_FAILURE);
}

static double time_request(struct gqd *gqd, const json_t *params)
{
    double started = now_ms();
    json_t *result = gqd_call(gqd, "triangles", params, NULL, 0, NULL, NULL, TIMEOUT_MS);
    double elapsed = now_ms() - started;
    if (!result)
        fail(gqd_error_message(gqd));
    if (json_integer_value(json_object_get(result, "triangles")) != expected_triangles)
        fail("a count was wrong");
    json_decref(result);
    return elapsed;
}

static void *run_client(void *times)
{
    struct gqd *gqd = gqd_new();
    json_t *params = json_pack("{ss}", "graph", graph);
    if (!gqd || !gqd_connect(gqd, socket_path, TIMEOUT_MS))
        fail("cannot connect");
    for (int i = 0; i < WARM_UP_REQUESTS; i++)
        time_request(gqd, params);
    pthread_barrier_wait(&all_ready);
    for (size_t i = 0; i < requests_each; i++)
        ((double *)times)[i] = time_request(gqd, params);
    json_decref(params);
    gqd_free(gqd);
    return NULL;
}

static int compare_times(const void *a, const void *b)
{
    double first = *(const double *)a, second = *(const double *)b;
    return (first > second) - (first < second);
}

int main(int argc, char **argv)
{
    if (argc != 6)
        fail("usage: clients SOCKET GRAPH TRIANGLES CLIENTS REQUESTS");
    socket_path = argv[1];
    graph = argv[2];
    expected_triangles = strtoll(argv[3], NULL, 10);
    size_t clients = strtoul(argv[4], NULL, 10);
    requests_each = strtoul(argv[5], NULL, 10);
    size_t requests = clients * requests_each;
    if (!requests)
        fail("nothing to time");
    double *times = calloc(requests, sizeof *times);
    pthread_t *threads = calloc(clients, sizeof *threads);
    if (!times || !threads)
        fail("out of memory");

    json_object_seed(0); /* Before any thread, as jansson asks. */
    pthread_barrier_init(&all_ready, NULL, (unsigned)clients + 1);
    for (size_t i = 0; i < clients; i++)
        if (pthread_create(&threads[i], NULL, run_client, times + i * requests_each) != 0)
            fail("cannot start a thread");
    pthread_barrier_wait(&all_ready);
    double started = now_ms();
    for (size_t i = 0; i < clients; i++)
        pthread_join(threads[i], NULL);
    double elapsed_ms = now_ms() - started;

    qsort(times, requests, sizeof *times, compare_times);
    printf("{\"per_second\": %.0f, \"median_us\": %.1f, \"p99_us\": %.1f}\n",
           (double)requests * 1e3 / elapsed_ms, times[requests / 2] * 1e3,
           times[requests * 99 / 100] * 1e3);
    free(times);
    free(threads);
    return EXIT_SUCCESS;
}
