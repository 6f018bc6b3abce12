// A stock libenet host on loopback that returns each message as it came, and prints its events.
//
//   echo serve
//   echo PORT CHANNELS [compress | checksum]
//
// The message "leave" makes it disconnect with code 7, and "throttle" makes it print how fast its throttle closes.
#include <enet/enet.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static int says(const ENetPacket *packet, const char *word) {
  return packet->dataLength == strlen(word) && memcmp(packet->data, word, packet->dataLength) == 0;
}

static void receive(ENetEvent *e) {
  if (says(e->packet, "leave")) {
    enet_peer_disconnect_later(e->peer, 7);
  } else if (says(e->packet, "throttle")) {
    printf("deceleration %u\n", e->peer->packetThrottleDeceleration);
  } else if (enet_peer_send(e->peer, e->channelID, e->packet) == 0) {
    return;
  }
  enet_packet_destroy(e->packet);
}

int main(int argc, char **argv) {
  alarm(120);
  setvbuf(stdout, NULL, _IOLBF, 0);
  ENetAddress address = {0};
  if (argc < 2 || enet_initialize() != 0 || enet_address_set_host_ip(&address, "127.0.0.1") != 0) return 2;
  ENetHost *host = enet_host_create(&address, 1, 0, 0, 0);
  if (host == NULL) return 2;

  if (argc == 2) {
    printf("%u\n", host->address.port);
  } else {
    if (argc > 3 && strcmp(argv[3], "compress") == 0) enet_host_compress_with_range_coder(host);
    if (argc > 3 && strcmp(argv[3], "checksum") == 0) host->checksum = enet_crc32;
    address.port = atoi(argv[1]);
    enet_host_connect(host, &address, atoi(argv[2]), 42);
  }

  unsigned received = 0;
  for (ENetEvent e; enet_host_service(host, &e, 5) >= 0;) {
    switch (e.type) {
    case ENET_EVENT_TYPE_CONNECT:
      enet_peer_timeout(e.peer, 0, 30000, 30000); // A busy machine is not a lost connection.
      printf("connected: mtu %u, %zu channels\n", e.peer->mtu, e.peer->channelCount);
      break;
    case ENET_EVENT_TYPE_RECEIVE:
      received++;
      receive(&e);
      break;
    case ENET_EVENT_TYPE_DISCONNECT:
      printf("disconnected: code %u after %u messages\n", e.data, received);
      enet_host_flush(host);
      return 0;
    case ENET_EVENT_TYPE_NONE:
      break;
    }
  }
  return 1;
}
