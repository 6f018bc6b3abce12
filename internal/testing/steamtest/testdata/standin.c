// A stand-in for the Steamworks library, written from Valve's documentation of the flat API. Each loaded copy is one
// user, and the copies share their lobbies through the folder FOLDER: a lobby is a folder there, and each of its values
// a file. It aborts on any use that the documentation forbids. A file FOLDER/fault.NAME turns on a failure.
#define _GNU_SOURCE
#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#ifdef WINDOWS_PACKING
#pragma pack(push, 8)
#else
#pragma pack(push, 4)
#endif
typedef struct { int32_t user, callback; uint8_t *body; int32_t size; } CallbackMsg;
typedef struct { uint64_t call; int32_t callback; uint32_t size; } CallCompleted;
typedef struct { uint64_t lobby; uint32_t permissions; bool locked; uint32_t response; } LobbyEnter;
typedef struct { uint32_t count; } LobbyMatchList;
typedef struct { int32_t result; uint64_t lobby; } LobbyCreated;
#pragma pack(pop)

#define REQUIRE(rule) ((rule) ? (void)0 : (fprintf(stderr, "%s: broke the rule %s\n", __func__, #rule), abort()))
#define MATCHMAKING(name, ...) SteamAPI_ISteamMatchmaking_##name(void *self, ##__VA_ARGS__)
#define CHECK_SELF() REQUIRE(running && self == &running && pthread_equal(thread, pthread_self()))
#define CHECK_PIPE() REQUIRE(running && manual && pipe == PIPE && pthread_equal(thread, pthread_self()))

enum { PIPE = 7, MOST = 50 };
static const uint64_t FIRST_LOBBY = 109775240917000001;

static bool running, manual, lent;
static pthread_t thread;
static uint64_t me, found[MOST];
static int founds, filters;
static struct { char key[256], value[512]; int comparison; bool numeric; } filter[16];

// Callbacks wait in a ring, and come due two frames after they are posted.
static struct { int callback, size; long due; uint8_t body[24], result[24]; bool failed; } ring[64];
static long head, tail, frame;

static bool fault(const char *name) {
	char path[1024];
	snprintf(path, sizeof path, FOLDER "/fault.%s", name);
	return access(path, F_OK) == 0;
}

static const char *path_of(uint64_t lobby, const char *name) {
	static char path[1024];
	snprintf(path, sizeof path, FOLDER "/%lu/%s", lobby, name);
	return path;
}

// get reuses its buffer, as Steam may.
static const char *get(uint64_t lobby, const char *name) {
	static char value[8192];
	FILE *f = fopen(path_of(lobby, name), "r");
	value[f ? fread(value, 1, sizeof value - 1, f) : 0] = 0;
	if (f) fclose(f);
	return value;
}

static void put(uint64_t lobby, const char *name, const char *value) {
	char draft[1024];
	snprintf(draft, sizeof draft, FOLDER "/draft.%lu", me);
	FILE *f = fopen(draft, "w");
	REQUIRE(f);
	fputs(value, f);
	fclose(f);
	rename(draft, path_of(lobby, name));
}

static uint64_t get_number(uint64_t lobby, const char *name) { return strtoull(get(lobby, name), NULL, 10); }

static void put_number(uint64_t lobby, const char *name, uint64_t n) {
	char text[24];
	snprintf(text, sizeof text, "%lu", n);
	put(lobby, name, text);
}

static const char *membership(void) {
	static char name[40];
	snprintf(name, sizeof name, "member.%lu", me);
	return name;
}

static bool member(uint64_t lobby) { return get_number(lobby, membership()); }
static bool owner(uint64_t lobby) { return get_number(lobby, "lobby.owner") == me; }
static bool joinable(uint64_t lobby) { return get_number(lobby, "lobby.owner") && !get_number(lobby, "lobby.closed"); }

static void post(int callback, const void *body, int size) {
	REQUIRE(tail - head < 64);
	typeof(ring[0]) *slot = &ring[tail++ % 64];
	slot->callback = callback, slot->size = size, slot->due = frame + 2, slot->failed = fault("io");
	memcpy(slot->body, body, size);
}

// complete posts a call's result both as a plain callback and as a call result, as Steam does.
static uint64_t complete(int callback, const void *result, int size) {
	post(callback, result, size);
	CallCompleted done = {0xC0FFEE0000000000 + tail, callback, size};
	post(703, &done, sizeof done);
	memcpy(ring[(tail - 1) % 64].result, result, size);
	return done.call;
}

static const char *start(void) {
	REQUIRE(!running);
	const char *app = getenv("SteamAppId");
	if (fault("stopped")) return "Steam is probably not running";
	if (!app || strcmp(app, "480")) return "No licence for this app";
	running = true, manual = false, head = tail, thread = pthread_self();
	me = 76561197960265728 + gettid();
	return NULL;
}

#ifdef OLD_SDK
bool SteamAPI_Init(void) { return !start(); }
#else
int SteamAPI_InitFlat(char (*why)[1024]) {
	const char *failure = start();
	if (failure) strcpy(*why, failure);
	return failure ? 2 : 0;
}
#endif

void SteamAPI_Shutdown(void) { REQUIRE(running && !lent), running = false; }
int32_t SteamAPI_GetHSteamPipe(void) { return running ? PIPE : 0; }
void *SteamAPI_SteamMatchmaking_v009(void) { return running && !fault("outdated") ? &running : NULL; }

#ifndef ANCIENT_SDK
void SteamAPI_ManualDispatch_Init(void) { REQUIRE(running), manual = true; }
#endif

void SteamAPI_ManualDispatch_RunFrame(int32_t pipe) { CHECK_PIPE(), frame += !fault("stalled"); }

bool SteamAPI_ManualDispatch_GetNextCallback(int32_t pipe, CallbackMsg *message) {
	CHECK_PIPE(), REQUIRE(!lent);
	typeof(ring[0]) *slot = &ring[head % 64];
	if (head == tail || slot->due > frame) return false;
	*message = (CallbackMsg){1, slot->callback, slot->body, slot->size};
	return lent = true;
}

void SteamAPI_ManualDispatch_FreeLastCallback(int32_t pipe) {
	CHECK_PIPE(), REQUIRE(lent);
	memset(&ring[head++ % 64], 0xDD, sizeof ring[0]);
	lent = false;
}

bool SteamAPI_ManualDispatch_GetAPICallResult(int32_t pipe, uint64_t call, void *result, int size, int callback,
                                              bool *failed) {
	typeof(ring[0]) *slot = &ring[head % 64];
	CallCompleted done;
	memcpy(&done, slot->body, sizeof done);
	CHECK_PIPE(), REQUIRE(lent && slot->callback == 703);
	REQUIRE(call == done.call && size == (int)done.size && callback == done.callback);
	memcpy(result, slot->result, size);
	*failed = slot->failed;
	return true;
}

static void add_filter(const char *key, const char *value, int comparison, bool numeric) {
	REQUIRE(filters < 16 && strlen(key) <= 255 && (comparison == 0 || (numeric && comparison == 2)));
	strcpy(filter[filters].key, key);
	snprintf(filter[filters].value, sizeof filter[0].value, "%s", value);
	filter[filters].comparison = comparison, filter[filters++].numeric = numeric;
}

void MATCHMAKING(AddRequestLobbyListStringFilter, const char *key, const char *value, int comparison) {
	CHECK_SELF(), add_filter(key, value, comparison, false);
}

void MATCHMAKING(AddRequestLobbyListNumericalFilter, const char *key, int value, int comparison) {
	char text[16];
	snprintf(text, sizeof text, "%d", value);
	CHECK_SELF(), add_filter(key, text, comparison, true);
}

static bool worldwide;
void MATCHMAKING(AddRequestLobbyListDistanceFilter, int distance) { CHECK_SELF(), worldwide = distance == 3; }

static bool passes(uint64_t lobby) {
	for (int i = 0; i < filters; i++) {
		const char *value = get(lobby, filter[i].key);
		int order = filter[i].numeric ? atoi(value) - atoi(filter[i].value) : strcmp(value, filter[i].value);
		if (filter[i].comparison == 2 ? order < 0 : order != 0) return false;
	}
	return joinable(lobby) && get_number(lobby, "lobby.type") == 2 && (worldwide || !get_number(lobby, "lobby.far"));
}

uint64_t MATCHMAKING(RequestLobbyList) {
	CHECK_SELF(), founds = 0;
	for (uint64_t lobby = FIRST_LOBBY; founds < MOST && access(path_of(lobby, ""), F_OK) == 0; lobby++)
		if (passes(lobby)) found[founds++] = lobby;
	filters = 0, worldwide = false;
	return complete(510, &(LobbyMatchList){founds}, sizeof(LobbyMatchList));
}

uint64_t MATCHMAKING(GetLobbyByIndex, int index) { return CHECK_SELF(), REQUIRE(index < founds), found[index]; }

uint64_t MATCHMAKING(CreateLobby, int type, int members) {
	CHECK_SELF(), REQUIRE(type >= 0 && type <= 3 && members > 0 && members <= 250);
	LobbyCreated created;
	memset(&created, 0xDD, sizeof created);
	created.result = fault("offline") ? 3 : fault("denied") ? 15 : 1, created.lobby = 0;
	if (created.result == 1) {
		for (created.lobby = FIRST_LOBBY; mkdir(path_of(created.lobby, ""), 0700);) created.lobby++;
		put_number(created.lobby, "lobby.type", type);
		put_number(created.lobby, membership(), 1);
		put_number(created.lobby, "lobby.owner", me);
		post(504, &(LobbyEnter){created.lobby, 0, false, 1}, sizeof(LobbyEnter));
	}
	return complete(513, &created, sizeof created);
}

// Every user is a friend of every other, unless the fault "strangers" is on.
uint64_t MATCHMAKING(JoinLobby, uint64_t lobby) {
	CHECK_SELF();
	uint64_t type = get_number(lobby, "lobby.type");
	bool welcome = joinable(lobby) && (type >= 2 || (type == 1 && !fault("strangers")));
	LobbyEnter entered = {lobby, 0xFFFFFFFF, false, !get_number(lobby, "lobby.owner") ? 2 : welcome ? 1 : 3};
	if (welcome) put_number(lobby, membership(), 1);
	return complete(504, &entered, sizeof entered);
}

void MATCHMAKING(LeaveLobby, uint64_t lobby) {
	CHECK_SELF();
	if (owner(lobby)) unlink(path_of(lobby, "lobby.owner"));
	unlink(path_of(lobby, membership()));
}

uint64_t MATCHMAKING(GetLobbyOwner, uint64_t lobby) {
	return CHECK_SELF(), member(lobby) ? get_number(lobby, "lobby.owner") : 0;
}

bool MATCHMAKING(SetLobbyJoinable, uint64_t lobby, bool open) {
	CHECK_SELF();
	return owner(lobby) && (put_number(lobby, "lobby.closed", !open), true);
}

// Only a member, or one whose last search found the lobby, has its data.
const char *MATCHMAKING(GetLobbyData, uint64_t lobby, const char *key) {
	bool known = (CHECK_SELF(), member(lobby));
	for (int i = 0; i < founds; i++) known |= found[i] == lobby;
	return known ? get(lobby, key) : "";
}

bool MATCHMAKING(SetLobbyData, uint64_t lobby, const char *key, const char *value) {
	CHECK_SELF(), REQUIRE(strlen(key) <= 255 && strlen(value) < 8192);
	if (!owner(lobby)) return false;
	put(lobby, key, value);
	put_number(lobby, "lobby.writes", get_number(lobby, "lobby.writes") + 1);
	return true;
}

void MATCHMAKING(SetLobbyGameServer, uint64_t lobby, uint32_t ip, uint16_t port, uint64_t server) {
	CHECK_SELF(), REQUIRE((ip && port) || server);
	if (owner(lobby)) put_number(lobby, "lobby.ip", ip), put_number(lobby, "lobby.port", port);
}

bool MATCHMAKING(GetLobbyGameServer, uint64_t lobby, uint32_t *ip, uint16_t *port, uint64_t *server) {
	CHECK_SELF();
	*ip = get_number(lobby, "lobby.ip"), *port = get_number(lobby, "lobby.port"), *server = 0;
	return member(lobby) && *ip;
}
