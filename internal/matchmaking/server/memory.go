package server

import (
	"context"
	"slices"
	"sync"
	"time"
)

// Memory is the Store of a lobby that stands alone.
type Memory struct {
	mu       sync.Mutex
	records  map[string]Record
	index    map[string][]string // by tag, keys in order
	revision uint64
	swept    time.Time
	topics   map[string]map[*func([]byte)]bool
}

// NewMemory returns an empty store.
func NewMemory() *Memory {
	return &Memory{
		records: map[string]Record{}, index: map[string][]string{}, topics: map[string]map[*func([]byte)]bool{},
	}
}

// Get is part of [Store].
func (m *Memory) Get(_ context.Context, key string) (Record, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.live(key, time.Now()), nil
}

// Swap is part of [Store].
func (m *Memory) Swap(_ context.Context, r Record) (bool, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.live(r.Key, m.sweep()).Revision != r.Revision {
		return false, nil
	}
	m.revision++
	r.Revision = m.revision
	m.retag(r.Key, m.records[r.Key].Tags, r.Tags)
	if r.Announce {
		m.publish(r.Key, nil)
	}
	r.Announce = false
	m.records[r.Key] = r
	return true, nil
}

// Scan is part of [Store]. It walks the rarest of the tags.
func (m *Memory) Scan(_ context.Context, tags []string, after string, limit int) (found []Record, _ error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	now := m.sweep()
	keys := m.index[slices.MinFunc(tags, func(a, b string) int { return len(m.index[a]) - len(m.index[b]) })]
	start, _ := slices.BinarySearch(keys, after+"\x00")
	for _, key := range keys[start:] {
		if len(found) >= limit {
			break
		}
		r := m.live(key, now)
		if !slices.ContainsFunc(tags, func(tag string) bool { return !slices.Contains(r.Tags, tag) }) {
			found = append(found, r)
		}
	}
	return found, nil
}

// Count is part of [Store].
func (m *Memory) Count(_ context.Context, tag string) (int, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.sweep()
	return len(m.index[tag]), nil
}

// Publish is part of [Store].
func (m *Memory) Publish(_ context.Context, topic string, message []byte) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.publish(topic, message)
	return nil
}

func (m *Memory) publish(topic string, message []byte) {
	for deliver := range m.topics[topic] {
		(*deliver)(message)
	}
}

// Subscribe is part of [Store].
func (m *Memory) Subscribe(_ context.Context, topic string, deliver func([]byte), _ func()) (func(), error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.topics[topic] == nil {
		m.topics[topic] = map[*func([]byte)]bool{}
	}
	m.topics[topic][&deliver] = true
	return func() {
		m.mu.Lock()
		defer m.mu.Unlock()
		delete(m.topics[topic], &deliver)
		if len(m.topics[topic]) == 0 {
			delete(m.topics, topic)
		}
	}, nil
}

func (m *Memory) live(key string, now time.Time) Record {
	if r := m.records[key]; now.Before(r.Expires) {
		return r
	}
	return Record{Key: key}
}

// sweep frees what has expired, once a second, and returns the time.
func (m *Memory) sweep() time.Time {
	now := time.Now()
	if now.Sub(m.swept) < time.Second {
		return now
	}
	m.swept = now
	for key, r := range m.records {
		if !now.Before(r.Expires) {
			m.retag(key, r.Tags, nil)
			delete(m.records, key)
		}
	}
	return now
}

func (m *Memory) retag(key string, before, after []string) {
	for _, tag := range before {
		if at, found := slices.BinarySearch(m.index[tag], key); found && !slices.Contains(after, tag) {
			m.index[tag] = slices.Delete(m.index[tag], at, at+1)
			if len(m.index[tag]) == 0 {
				delete(m.index, tag)
			}
		}
	}
	for _, tag := range after {
		if at, found := slices.BinarySearch(m.index[tag], key); !found {
			m.index[tag] = slices.Insert(m.index[tag], at, key)
		}
	}
}
