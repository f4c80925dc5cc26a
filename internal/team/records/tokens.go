package records

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"slices"
)

// The scopes of tokens. Admin includes the others.
const (
	ScopeRead   = "read"
	ScopeUpload = "upload"
	ScopeAdmin  = "admin"
)

// Token is what is known of a token. Its secret is not: only a hash is stored.
type Token struct {
	ID           ID     `json:"id"`
	Org          ID     `json:"-"`
	Organisation string `json:"organisation"`
	Name         string `json:"name"`
	Scopes       Words  `json:"scopes"`
	Created      Time   `json:"created"`
	Revoked      Time   `json:"revoked,omitzero"`
}

const selectTokens = `SELECT t.id, t.org, o.name, t.name, t.scopes, t.created, t.revoked FROM tokens t JOIN organisations o ON o.id = t.org `

func (t *Token) fields() []any {
	return []any{&t.ID, &t.Org, &t.Organisation, &t.Name, &t.Scopes, &t.Created, &t.Revoked}
}

// Allows reports whether the token has a scope.
func (t *Token) Allows(scope string) bool {
	return slices.Contains(t.Scopes, scope) || slices.Contains(t.Scopes, ScopeAdmin)
}

// hashOf needs no salt or stretching, since a secret is 128 random bits.
func hashOf(secret string) string {
	sum := sha256.Sum256([]byte(secret))
	return hex.EncodeToString(sum[:])
}

// Organisation returns the ID of the organisation with a name.
func (db *DB) Organisation(ctx context.Context, name string) (ID, error) {
	s := db.read(ctx)
	id := one(s, column[ID], `SELECT id FROM organisations WHERE name = $1`, name)
	return id, s.err
}

// CreateToken makes a token and, if it is new, its organisation.
func (db *DB) CreateToken(ctx context.Context, organisation, name string, scopes []string) (t Token, secret string, err error) {
	t = Token{ID: NewID(), Organisation: organisation, Name: name, Scopes: scopes, Created: now()}
	secret = "sxt_" + rand.Text()
	err = db.write(ctx, func(s *session) {
		s.exec(`INSERT INTO organisations VALUES ($1, $2) ON CONFLICT DO NOTHING`, NewID(), organisation)
		t.Org = one(s, column[ID], `SELECT id FROM organisations WHERE name = $1`, organisation)
		s.exec(`INSERT INTO tokens (id, org, hash, name, scopes, created) VALUES ($1, $2, $3, $4, $5, $6)`,
			t.ID, t.Org, hashOf(secret), name, t.Scopes, t.Created)
	})
	return t, secret, err
}

// Authenticate returns the token that has a secret, unless it was revoked.
func (db *DB) Authenticate(ctx context.Context, secret string) (Token, error) {
	s := db.read(ctx)
	t := one(s, (*Token).fields, selectTokens+`WHERE t.hash = $1 AND t.revoked = 0`, hashOf(secret))
	return t, s.err
}

// Tokens returns an organisation's tokens, oldest first.
func (db *DB) Tokens(ctx context.Context, org ID) ([]Token, error) {
	s := db.read(ctx)
	tokens := list(s, (*Token).fields, selectTokens+`WHERE t.org = $1 ORDER BY t.created, t.id`, org)
	return tokens, s.err
}

// RevokeToken ends a token at once, on every replica.
func (db *DB) RevokeToken(ctx context.Context, org, id ID) error {
	return db.write(ctx, func(s *session) {
		s.change(`UPDATE tokens SET revoked = CASE WHEN revoked = 0 THEN $3 ELSE revoked END WHERE org = $1 AND id = $2`, org, id, now())
	})
}
