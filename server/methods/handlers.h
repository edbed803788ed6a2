/* What each method does. A handler runs on the loop with checked parameters, and sees that its
 * request is answered; a method that takes time is a job type. */
#pragma once

#include "server/jobs/job.h"

struct server;

void handle_server_info(struct server *server, struct request *request);
void handle_server_stats(struct server *server, struct request *request);
void handle_rpc_discover(struct server *server, struct request *request);

void handle_graph_info(struct server *server, struct request *request);
void handle_graph_list(struct server *server, struct request *request);
void handle_graph_drop(struct server *server, struct request *request);

void handle_job_list(struct server *server, struct request *request);
void handle_job_status(struct server *server, struct request *request);
void handle_job_wait(struct server *server, struct request *request);
void handle_job_cancel(struct server *server, struct request *request);

extern const struct job_type load_job, generate_job, update_graph_job, export_job;
