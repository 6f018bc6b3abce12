// ENet's ends of the trials. The roles, arguments and output are those of the Go files one directory up, and the
// messages those of package message.

#include <endian.h>
#include <enet/enet.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <time.h>

enum { UP_SIZE = 32, DOWN_SIZE = 200, KERNEL_BUFFER = 4 << 20, UNHEARD = -1 };
enum { RECEIVE_LIMIT = 256 }; // the most packets that one enet_host_service reads

static const int64_t SECOND = 1000000000;
static const uint64_t MULTIPLIER = 0x9e3779b97f4a7c15;

static int port, clients, warm_up, ticks;
static int64_t period;

static void require(int ok, const char *problem) {
	if (!ok) {
		fprintf(stderr, "enet: %s\n", problem);
		exit(1);
	}
}

static int64_t now(void) {
	struct timespec t;
	clock_gettime(CLOCK_MONOTONIC, &t);
	return t.tv_sec * SECOND + t.tv_nsec;
}

// Messages

struct header {
	int client, number;
	int64_t sent;
};

static void send_message(ENetPeer *to, struct header h, size_t size, enet_uint32 flags) {
	uint64_t words[DOWN_SIZE / 8], first = (uint64_t)h.number << 32 | h.client, word = first * MULTIPLIER ^ h.sent;
	words[0] = htole64(first);
	words[1] = htole64(h.sent);
	for (size_t i = 2; i < size / 8; i++)
		words[i] = htole64(word += MULTIPLIER);
	require(enet_peer_send(to, 0, enet_packet_create(words, size, flags)) == 0, "a send failed");
}

// verify also frees the packet.
static struct header verify(ENetPacket *packet, size_t size) {
	uint64_t words[DOWN_SIZE / 8];
	require(packet->dataLength == size, "a message arrived with another length");
	memcpy(words, packet->data, size);
	enet_packet_destroy(packet);
	uint64_t first = le64toh(words[0]), sent = le64toh(words[1]), word = first * MULTIPLIER ^ sent;
	for (size_t i = 2; i < size / 8; i++)
		require(le64toh(words[i]) == (word += MULTIPLIER), "a message arrived damaged");
	return (struct header){(uint32_t)first, first >> 32, sent};
}

// Hosts

static ENetHost *open_host(int peers) {
	ENetAddress local = {htonl(INADDR_LOOPBACK), 0};
	ENetHost *host = enet_host_create(&local, peers, 1, 0, 0);
	require(host != NULL, "cannot open a socket");
	enet_socket_set_option(host->socket, ENET_SOCKOPT_RCVBUF, KERNEL_BUFFER);
	enet_socket_set_option(host->socket, ENET_SOCKOPT_SNDBUF, KERNEL_BUFFER);
	return host;
}

static ENetHost *open_server(void) {
	ENetHost *host = open_host(clients);
	printf("{\"Port\": %d}\n", host->address.port);
	return host;
}

static ENetHost *open_client(void) {
	ENetHost *host = open_host(1);
	ENetAddress server = {htonl(INADDR_LOOPBACK), port};
	require(enet_host_connect(host, &server, 1, 0) != NULL, "cannot connect");
	return host;
}

// The load

struct conn {
	int client, newest;
};

static ENetHost **hosts;
static int host_count, connected, heard;
static int64_t verified, next_tick;

static void take(struct conn *c, struct header h) {
	if (c->client == UNHEARD) {
		c->client = h.client;
		heard++;
	}
	require(c->client == h.client, "a message came on another client's connection");
	if (h.number > c->newest) {
		c->newest = h.number;
		verified += warm_up <= h.number && h.number < warm_up + ticks;
	}
}

// receive reads the socket dry and only then takes the events. Asking enet_host_service for each event would have it
// visit every peer for every packet.
static void receive(ENetHost *host, struct conn *conns, size_t size) {
	do {
		host->totalReceivedPackets = 0;
		enet_host_service(host, NULL, 0);
	} while (host->totalReceivedPackets >= RECEIVE_LIMIT);
	for (ENetEvent event; enet_host_check_events(host, &event) > 0;) {
		require(event.type != ENET_EVENT_TYPE_DISCONNECT, "a connection ended");
		if (event.type == ENET_EVENT_TYPE_RECEIVE) {
			take(&conns[event.peer - host->peers], verify(event.packet, size));
			continue;
		}
		// A throttle that never slows down drops no unreliable message.
		enet_peer_throttle_configure(event.peer, ENET_PEER_PACKET_THROTTLE_INTERVAL,
		                             ENET_PEER_PACKET_THROTTLE_SCALE, 0);
		connected++;
	}
}

static void set_phase(int64_t phase) { next_tick = now() / period * period + phase; }

static void wait_for_tick(void) {
	next_tick += period;
	struct timespec t = {next_tick / SECOND, next_tick % SECOND};
	clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &t, NULL);
}

struct usage {
	int64_t user, system, bytes;
};

static void add_usage(struct usage *u, int64_t sign) {
	struct rusage r;
	getrusage(RUSAGE_SELF, &r);
	u->user += sign * (r.ru_utime.tv_sec * SECOND + r.ru_utime.tv_usec * 1000);
	u->system += sign * (r.ru_stime.tv_sec * SECOND + r.ru_stime.tv_usec * 1000);
	for (int i = 0; i < host_count; i++)
		u->bytes += sign * hosts[i]->totalSentData;
}

static void measure(void (*tick)(struct conn *, int), struct conn *conns) {
	struct usage u = {0};
	for (int number = 0;; number++) {
		wait_for_tick();
		if (number == warm_up)
			add_usage(&u, -1);
		if (number == warm_up + ticks)
			add_usage(&u, +1);
		if (number == 2 * warm_up + ticks)
			printf("{\"User\": %jd, \"System\": %jd, \"BytesSent\": %jd, \"Verified\": %jd}\n", (intmax_t)u.user,
			       (intmax_t)u.system, (intmax_t)u.bytes, (intmax_t)verified);
		tick(conns, number);
	}
}

static void *allocate(int count, size_t size) {
	void *p = calloc(count, size);
	require(p != NULL, "out of memory");
	return p;
}

static void server_tick(struct conn *conns, int number) {
	receive(hosts[0], conns, UP_SIZE);
	for (int i = 0; i < clients; i++)
		send_message(&hosts[0]->peers[i], (struct header){conns[i].client, number}, DOWN_SIZE, 0);
	enet_host_flush(hosts[0]);
}

static void run_server(void) {
	struct conn *conns = allocate(clients, sizeof *conns);
	for (int i = 0; i < clients; i++)
		conns[i] = (struct conn){UNHEARD, UNHEARD};
	hosts = allocate(host_count = 1, sizeof *hosts);
	hosts[0] = open_server();
	for (set_phase(0); heard < clients; receive(hosts[0], conns, UP_SIZE))
		wait_for_tick();
	measure(server_tick, conns);
}

static void clients_tick(struct conn *conns, int number) {
	for (int i = 0; i < clients; i++) {
		receive(hosts[i], &conns[i], DOWN_SIZE);
		send_message(hosts[i]->peers, (struct header){i, number}, UP_SIZE, 0);
		enet_host_flush(hosts[i]);
	}
}

static void run_clients(void) {
	struct conn *conns = allocate(clients, sizeof *conns);
	hosts = allocate(host_count = clients, sizeof *hosts);
	for (int i = 0; i < clients; i++) {
		conns[i] = (struct conn){i, UNHEARD};
		hosts[i] = open_client();
	}
	for (set_phase(period / 2); connected < clients; wait_for_tick())
		for (int i = 0; i < clients; i++)
			receive(hosts[i], &conns[i], DOWN_SIZE);
	measure(clients_tick, conns);
}

// The stream

// next_event waits a millisecond at most, since ENet looks at its resend timers only between waits.
static ENetEvent next_event(ENetHost *host) {
	ENetEvent event;
	require(enet_host_service(host, &event, 1) >= 0, "the socket failed");
	require(event.type != ENET_EVENT_TYPE_DISCONNECT, "the connection ended");
	return event;
}

static void run_receiver(void) {
	ENetHost *host = open_server();
	int64_t *delays = allocate(ticks, sizeof *delays);
	for (int count = 0; count < ticks;) {
		ENetEvent event = next_event(host);
		if (event.type == ENET_EVENT_TYPE_RECEIVE) {
			struct header h = verify(event.packet, UP_SIZE);
			require(h.number == count, "a message came out of order");
			delays[count++] = now() - h.sent;
		}
	}
	for (int i = 0; i < ticks; i++)
		printf("%s%jd", i ? "," : "{\"Delays\": [", (intmax_t)delays[i]);
	puts("]}");
	for (;;)
		next_event(host);
}

static void run_sender(void) {
	ENetHost *host = open_client();
	while (next_event(host).type != ENET_EVENT_TYPE_CONNECT)
		continue;
	puts("{}");
	next_tick = now();
	for (int number = 0;; number++) {
		if (number < ticks)
			send_message(host->peers, (struct header){0, number, now()}, UP_SIZE, ENET_PACKET_FLAG_RELIABLE);
		enet_host_flush(host);
		for (next_tick += period; now() < next_tick;)
			next_event(host);
	}
}

int main(int argc, char **argv) {
	require(argc == 7, "usage: ROLE PORT CLIENTS RATE WARM-UP TICKS");
	port = atoi(argv[2]);
	clients = atoi(argv[3]);
	period = SECOND / atoi(argv[4]);
	warm_up = atoi(argv[5]);
	ticks = atoi(argv[6]);
	setvbuf(stdout, NULL, _IOLBF, 0);
	require(enet_initialize() == 0, "cannot start");
	if (strcmp(argv[1], "server") == 0)
		run_server();
	if (strcmp(argv[1], "clients") == 0)
		run_clients();
	if (strcmp(argv[1], "receiver") == 0)
		run_receiver();
	if (strcmp(argv[1], "sender") == 0)
		run_sender();
	require(0, "no such role");
}
