package redis

import (
	"cmp"
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"strconv"
	"time"

	goredis "github.com/redis/go-redis/v9"

	"github.com/riposte-net/riposte/internal/matchmaking/server"
)

//go:embed store.lua
var source string

var script = goredis.NewScript(source)

// run calls one of the script's operations.
func (s *Store) run(ctx context.Context, operation string, args ...any) *goredis.Cmd {
	c := s.current.Load()
	if err := c.err(); err != nil {
		return goredis.NewCmdResult(nil, err)
	}
	return script.Run(ctx, c.client, nil, append([]any{s.prefix, operation}, args...)...)
}

// Get is part of [server.Store].
func (s *Store) Get(ctx context.Context, key string) (server.Record, error) {
	records, err := readRecords(s.run(ctx, "get", key))
	if len(records) == 0 {
		return server.Record{Key: key}, err
	}
	return records[0], nil
}

// Swap is part of [server.Store]. Revisions are random, since a count would begin again when Redis does.
func (s *Store) Swap(ctx context.Context, r server.Record) (bool, error) {
	tags, err := json.Marshal(append([]string{}, r.Tags...))
	if err != nil {
		return false, err
	}
	channel := ""
	if r.Announce {
		channel = s.prefix + r.Key
	}
	return s.run(ctx, "swap", r.Key, r.Revision, max(rand.Uint64(), 1), r.Value, tags,
		r.Expires.UnixMilli(), time.Until(r.Expires).Milliseconds(), channel).Bool()
}

// Scan is part of [server.Store].
func (s *Store) Scan(ctx context.Context, tags []string, after string, limit int) ([]server.Record, error) {
	args := []any{after, limit}
	for _, tag := range tags {
		args = append(args, tag)
	}
	return readRecords(s.run(ctx, "scan", args...))
}

// Count is part of [server.Store].
func (s *Store) Count(ctx context.Context, tag string) (int, error) {
	return s.run(ctx, "count", tag).Int()
}

// Publish is part of [server.Store].
func (s *Store) Publish(ctx context.Context, topic string, message []byte) error {
	c := s.current.Load()
	if err := c.err(); err != nil {
		return err
	}
	return c.client.Publish(ctx, s.prefix+topic, message).Err()
}

// Subscribe is part of [server.Store].
func (s *Store) Subscribe(ctx context.Context, topic string, deliver func([]byte), lost func()) (func(), error) {
	return s.current.Load().subscribe(ctx, s.prefix+topic, &subscriber{deliver, lost})
}

func readRecords(reply *goredis.Cmd) ([]server.Record, error) {
	rows, err := reply.Slice()
	if err != nil {
		return nil, err
	}
	records := make([]server.Record, len(rows))
	for i, row := range rows {
		records[i], err = readRecord(row)
		if err != nil {
			return nil, fmt.Errorf("a record in Redis is damaged: %w", err)
		}
	}
	return records, nil
}

func readRecord(row any) (server.Record, error) {
	fields, err := goredis.NewCmdResult(row, nil).StringSlice()
	if err != nil || len(fields) != 5 {
		return server.Record{}, errors.New("it lacks a field")
	}
	revision, badRevision := strconv.ParseUint(fields[1], 10, 64)
	expires, badTime := strconv.ParseInt(fields[4], 10, 64)
	r := server.Record{Key: fields[0], Revision: revision, Value: []byte(fields[2]), Expires: time.UnixMilli(expires)}
	badTags := json.Unmarshal([]byte(fields[3]), &r.Tags)
	return r, cmp.Or(badRevision, badTime, badTags)
}
