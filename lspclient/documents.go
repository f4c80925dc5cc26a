package lspclient

import (
	"context"
	"crypto/sha256"
	"unicode/utf8"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"
)

// document is what the server was last told of an open file.
type document struct {
	version int32
	hash    [sha256.Size]byte
}

// EventKind says what happened to a file.
type EventKind int

// The kinds of [FileEvent].
const (
	Created  = EventKind(protocol.FileChangeTypeCreated)
	Modified = EventKind(protocol.FileChangeTypeChanged)
	Deleted  = EventKind(protocol.FileChangeTypeDeleted)
)

// FileEvent is a change on disk to the file at an absolute path.
type FileEvent struct {
	Path string
	Kind EventKind
}

// Open makes text the server's view of the file at path, until [Client.CloseFile].
// If the file is open already it replaces the text, or does nothing if that is
// the same. Each byte that isn't UTF-8 is sent as U+FFFD, so takes one column.
func (c *Client) Open(ctx context.Context, path, languageID, text string) error {
	if !utf8.ValidString(text) {
		text = string([]rune(text))
	}
	hash := sha256.Sum256([]byte(text))
	c.documentsMu.Lock()
	defer c.documentsMu.Unlock()
	old, open := c.documents[path]
	if open && old.hash == hash {
		return c.Err()
	}
	now := document{version: old.version + 1, hash: hash}
	var err error
	if open {
		err = c.Notify(ctx, protocol.MethodTextDocumentDidChange, &protocol.DidChangeTextDocumentParams{
			TextDocument:   protocol.VersionedTextDocumentIdentifier{TextDocumentIdentifier: identifier(path), Version: now.version},
			ContentChanges: []protocol.TextDocumentContentChangeEvent{&protocol.TextDocumentContentChangeWholeDocument{Text: text}},
		})
	} else {
		err = c.Notify(ctx, protocol.MethodTextDocumentDidOpen, &protocol.DidOpenTextDocumentParams{
			TextDocument: protocol.TextDocumentItem{URI: uri.File(path), LanguageID: protocol.LanguageKind(languageID), Version: now.version, Text: text},
		})
	}
	if err == nil {
		c.documents[path] = now
	}
	return err
}

// CloseFile sends the server back to the disk for path. It does nothing if the
// file isn't open.
func (c *Client) CloseFile(ctx context.Context, path string) error {
	c.documentsMu.Lock()
	defer c.documentsMu.Unlock()
	if _, open := c.documents[path]; !open {
		return nil
	}
	err := c.Notify(ctx, protocol.MethodTextDocumentDidClose, &protocol.DidCloseTextDocumentParams{TextDocument: identifier(path)})
	if err == nil {
		delete(c.documents, path)
	}
	return err
}

// Changed tells the server of changes on disk. A deleted file is closed. A
// modified one that is open keeps the text it was opened with: open it again,
// or close it.
func (c *Client) Changed(ctx context.Context, events []FileEvent) error {
	if len(events) == 0 {
		return nil
	}
	changes := make([]protocol.FileEvent, len(events))
	for i, event := range events {
		if event.Kind == Deleted {
			if err := c.CloseFile(ctx, event.Path); err != nil {
				return err
			}
		}
		changes[i] = protocol.FileEvent{URI: uri.File(event.Path), Type: protocol.FileChangeType(event.Kind)}
	}
	return c.Notify(ctx, protocol.MethodWorkspaceDidChangeWatchedFiles, &protocol.DidChangeWatchedFilesParams{Changes: changes})
}

// URI returns the file URI of an absolute path, for use with [Client.Call].
func URI(path string) string { return uri.File(path).String() }

func identifier(path string) protocol.TextDocumentIdentifier {
	return protocol.TextDocumentIdentifier{URI: uri.File(path)}
}
