package ingest

import (
	"context"
	"runtime"
	"sync"
	"sync/atomic"

	"agentdisplay/internal/domain"
	"agentdisplay/internal/events"
	"agentdisplay/internal/provider"
	"agentdisplay/store"
)

// fileWeight is what a file's own rows cost to write, counted in requests.
const fileWeight = 16

// readNumbers parses files on every core, and commits what they say in batches.
func (ix *Indexer) readNumbers(ctx context.Context, jobs []job, batchSize int) error {
	defer events.Nudge(ix.moreToSay)
	if len(jobs) == 0 {
		return nil
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	chunks := make(chan *chunk, 256)
	var taken atomic.Int64
	var workers sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0), 8, len(jobs)) {
		workers.Go(func() {
			var splitter lineSplitter
			for next := taken.Add(1) - 1; next < int64(len(jobs)) && ctx.Err() == nil; next = taken.Add(1) - 1 {
				chunks <- ix.read(jobs[next], &splitter)
			}
		})
	}
	go func() { workers.Wait(); close(chunks) }()

	var batch []*chunk
	var failure error
	weight, left := 0, len(jobs)
	for c := range chunks {
		batch, weight, left = append(batch, c), weight+fileWeight+len(c.Requests), left-1
		// Batches shrink towards the end, so that little is left to write once parsing is over.
		if failure == nil && (weight >= batchSize || weight >= hostBatch && len(batch) >= left || left == 0) {
			if failure = ix.commit(batch, ix.storeNumbers); failure != nil {
				stop()
			}
			batch, weight = nil, 0
		}
	}
	if failure != nil {
		return failure
	}
	return ctx.Err()
}

// commit stores chunks and their cursors in one transaction, and tells the others.
func (ix *Indexer) commit(chunks []*chunk, save func(*store.Tx, []*chunk) ([]domain.ID, error)) error {
	var changed []domain.ID
	err := ix.Store.Write(func(tx *store.Tx) error {
		deletions, err := tx.Deletions()
		if err != nil {
			return err
		}
		for _, c := range chunks {
			c.dropDeleted(deletions)
			if c.cursor.Stamp == 0 {
				continue // it could not be opened
			}
			if c.isNew {
				if err := tx.SaveFile(store.File{ID: c.id, Path: c.path, Provider: c.provider.Name}); err != nil {
					return err
				}
			}
			if err := tx.SaveCursor(c.cursor); err != nil {
				return err
			}
		}
		changed, err = save(tx, chunks)
		return err
	})
	if ix.noteFailure(err); err != nil {
		return err
	}
	ix.advance(chunks)
	ix.Hub.Publish(events.Transcripts|events.Indexing, changed...)
	return nil
}

func (ix *Indexer) storeNumbers(tx *store.Tx, chunks []*chunk) ([]domain.ID, error) {
	books := &books{tx: tx, open: map[domain.ID]*book{}}
	for _, c := range chunks {
		for _, facts := range c.Others {
			if _, err := ix.Catalog.Save(tx, facts, 0); err != nil {
				return nil, err
			}
			books.changed = append(books.changed, facts.ID())
		}
		for _, limit := range c.Limits {
			limit.Account = provider.AccountOf(ix.Homes(), c.path)
			books.noteLimit(limit)
		}
		if c.Facts.NativeID == "" {
			continue
		}
		session, err := ix.Catalog.Save(tx, c.Facts, c.modified)
		if err != nil {
			return nil, err
		}
		if err := books.add(&session, c.Requests); err != nil {
			return nil, err
		}
	}
	return books.changed, books.close(ix.Prices())
}
