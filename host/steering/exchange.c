#include "base/local_socket.h"
#include "host/steering/parts.h"

#include <sys/epoll.h>
#include <unistd.h>

struct tw_exchange *tw_exchange_open(const char *path, struct tw_hub *hub, const char *key,
                                     int poller)
{
    struct tw_exchange *exchange = calloc(1, sizeof *exchange);
    if (!exchange)
        return NULL;
    exchange->hub = hub;
    exchange->poller = poller;
    snprintf(exchange->key, sizeof exchange->key, "%s", key);
    exchange->listener = tw_local_listen(TW_STEERING_SOCKET, path);
    if (exchange->listener < 0) {
        free(exchange);
        return NULL;
    }
    epoll_ctl(poller, EPOLL_CTL_ADD, exchange->listener, &(struct epoll_event){.events = EPOLLIN});
    hub->steering = (struct tw_steering_listener){exchange, tw_steered_take};
    return exchange;
}

void tw_exchange_admit(struct tw_exchange *exchange, int descriptor)
{
    struct tw_steering_client *client = ~exchange->places ? calloc(1, sizeof *client) : NULL;
    if (!client) {
        struct tw_metrics_link link = {.descriptor = descriptor};
        tw_buffer_put_text(tw_link_begin_message(&link, TW_TOLD_DONE),
                           "a recording takes 32 steering clients at once");
        tw_link_end_message(&link);
        tw_link_exchange(&link);
        tw_metrics_link_close(&link);
        return;
    }
    const int place = __builtin_ctz(~exchange->places);
    client->link.descriptor = descriptor;
    client->ticket = ++exchange->ids % (UINT64_C(1) << (64 - TW_COMMAND_BITS));
    exchange->clients[place] = client;
    exchange->places |= 1U << place;
    epoll_ctl(exchange->poller, EPOLL_CTL_ADD, descriptor,
              &(struct epoll_event){.events = EPOLLIN});
}

void tw_exchange_attend(struct tw_exchange *exchange, int64_t start_ns)
{
    exchange->start_ns = start_ns;
    const int descriptor = tw_local_accept(exchange->listener);
    if (descriptor >= 0)
        tw_exchange_admit(exchange, descriptor);
    if (exchange->places == 0 && exchange->agents.count == 0)
        return;
    tw_steered_attend(exchange);
    tw_clients_attend(exchange);
    tw_steered_attend(exchange);
    tw_clients_flush(exchange);
}

void tw_exchange_free(struct tw_exchange *exchange)
{
    if (!exchange)
        return;
    exchange->hub->steering = (struct tw_steering_listener){0};
    for (uint32_t member = 0; member < exchange->agents.count; member++)
        tw_steered_forget(exchange, member);
    for (uint32_t places = exchange->places; places; places &= places - 1) {
        struct tw_metrics_link *link = &exchange->clients[__builtin_ctz(places)]->link;
        tw_link_begin_message(link, TW_TOLD_END);
        tw_link_end_message(link);
    }
    tw_clients_flush(exchange);
    while (exchange->places != 0)
        tw_clients_dismiss(exchange, (unsigned)__builtin_ctz(exchange->places));
    for (size_t i = 0; i < exchange->agents.count; i++)
        tw_buffer_free(&exchange->agents.items[i].line.packets);
    close(exchange->listener);
    TW_FREE(&exchange->agents);
    TW_FREE(&exchange->steered);
    tw_map_free(&exchange->connections);
    tw_map_free(&exchange->instruments);
    free(exchange);
}
