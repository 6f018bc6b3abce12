// A Swords client on libenet that knows only the first three messages of swords.proto, and codes them by hand.
// It walks a metre forward and speaks, all in another player's name, and prints what it is told until it is disconnected.
//
//	guest PORT CLAIMED_ID
#include <enet/enet.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { VARINT = 0, FIXED64 = 1, BYTES = 2, FIXED32 = 5 };
enum { CONNECTION = 1, PLAYER_STATE = 2, SPEECH = 3 };

typedef struct {
	uint8_t data[256];
	size_t size;
} Message;

static void put_varint(Message *m, uint64_t v) {
	for (; v >= 128; v >>= 7) m->data[m->size++] = v | 128;
	m->data[m->size++] = v;
}

static void put_number(Message *m, int field, uint64_t v) {
	put_varint(m, field << 3 | VARINT);
	put_varint(m, v);
}

static void put_bytes(Message *m, int field, const void *data, size_t size) {
	put_varint(m, field << 3 | BYTES);
	put_varint(m, size);
	memcpy(m->data + m->size, data, size);
	m->size += size;
}

// put_floats writes a Vector3 or a Quaternion, on a little-endian machine.
static void put_floats(Message *m, int field, const float *values, int count) {
	Message inner = {0};
	for (int i = 0; i < count; i++) {
		put_varint(&inner, (i + 1) << 3 | FIXED32);
		memcpy(inner.data + inner.size, &values[i], 4);
		inner.size += 4;
	}
	put_bytes(m, field, inner.data, inner.size);
}

static void put_pose(Message *m, int field, float x, float y, float z) {
	Message pose = {0};
	put_floats(&pose, 1, (float[]){x, y, z}, 3);
	put_floats(&pose, 2, (float[]){0, 0, 0, 1}, 4);
	put_bytes(m, field, pose.data, pose.size);
}

static void send_packet(ENetPeer *peer, int kind, const Message *body, int flags) {
	Message packet = {0};
	put_bytes(&packet, kind, body->data, body->size);
	ENetPacket *p = enet_packet_create(packet.data, packet.size, flags);
	if (enet_peer_send(peer, 0, p) < 0) enet_packet_destroy(p);
}

static void act(ENetPeer *peer, int claimed, float walked) {
	Message state = {0}, speech = {0};
	put_number(&state, 1, claimed);
	put_pose(&state, 2, 0, 1.7f, -walked);
	put_pose(&state, 3, -0.2f, 1.2f, -walked - 0.3f);
	put_pose(&state, 4, 0.2f, 1.2f, -walked - 0.3f);
	send_packet(peer, PLAYER_STATE, &state, 0);
	put_number(&speech, 1, claimed);
	put_bytes(&speech, 2, "en garde", 8);
	send_packet(peer, SPEECH, &speech, ENET_PACKET_FLAG_UNSEQUENCED);
}

// A Field is a number, or the size of the bytes at data. One that is absent is zero.
typedef struct {
	uint64_t value;
	const uint8_t *data;
} Field;

static uint64_t get_varint(const uint8_t **at) {
	uint64_t v = 0;
	for (int shift = 0;; shift += 7) {
		v |= (uint64_t)(**at & 127) << shift;
		if (*(*at)++ < 128) return v;
	}
}

// get trusts its server, as only a test may.
static Field get(Field message, int number) {
	for (const uint8_t *at = message.data; at && at < message.data + message.value;) {
		uint64_t tag = get_varint(&at), type = tag & 7;
		Field f = {type == FIXED32 ? 4 : type == FIXED64 ? 8 : get_varint(&at), NULL};
		if (type != VARINT) f.data = at, at += f.value;
		if (tag >> 3 == (uint64_t)number) return f;
	}
	return (Field){0};
}

static const char *text(Field f) { return f.data ? (const char *)f.data : ""; }

// show prints a packet, unless it is of a kind that this client skips.
static void show(Field packet) {
	Field m;
	if ((m = get(packet, CONNECTION)).data) {
		Field words = get(m, 3);
		printf("connection %d %d %.*s\n", (int)get(m, 1).value, (int)get(m, 2).value, (int)words.value, text(words));
	} else if ((m = get(packet, PLAYER_STATE)).data) {
		Field y = get(get(get(m, 2), 1), 2);
		float height = 0;
		if (y.data) memcpy(&height, y.data, 4);
		printf("player %d is %.2f m tall\n", (int)get(m, 1).value, height);
	} else if ((m = get(packet, SPEECH)).data) {
		printf("player %d says %.*s\n", (int)get(m, 1).value, (int)get(m, 2).value, text(get(m, 2)));
	}
}

int main(int argc, char **argv) {
	if (argc != 3 || enet_initialize() != 0) return 2;
	setvbuf(stdout, NULL, _IOLBF, 0);
	ENetAddress self = {.port = ENET_PORT_ANY}, server = {.port = atoi(argv[1])};
	enet_address_set_host_ip(&self, "127.0.0.1");
	server.host = self.host;
	ENetHost *host = enet_host_create(&self, 1, 1, 0, 0);
	ENetPeer *peer = host ? enet_host_connect(host, &server, 1, 0) : NULL;
	if (!peer) return 2;

	int told = 0, frames = 0;
	for (enet_uint32 began = enet_time_get(), acted = began; enet_time_get() - began < 120000;) {
		ENetEvent event;
		if (enet_host_service(host, &event, 5) < 0) return 1;
		if (event.type == ENET_EVENT_TYPE_DISCONNECT) return puts("disconnected") < 0;
		if (event.type == ENET_EVENT_TYPE_RECEIVE) {
			show((Field){event.packet->dataLength, event.packet->data});
			enet_packet_destroy(event.packet);
			told = 1;
		}
		if (told && enet_time_get() - acted >= 20) {
			acted = enet_time_get();
			frames += frames < 150;
			act(peer, atoi(argv[2]), frames < 50 ? 0 : (frames - 50) / 100.0f);
		}
	}
	return 1;
}
