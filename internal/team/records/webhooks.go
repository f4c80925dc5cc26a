package records

import "context"

// Webhook is an address at which an organisation takes news of pushes.
type Webhook struct {
	ID      ID     `json:"id"`
	Org     ID     `json:"-"`
	Secret  string `json:"-"`
	Created Time   `json:"created"`
}

const selectWebhooks = `SELECT id, org, secret, created FROM webhooks `

func (w *Webhook) fields() []any { return []any{&w.ID, &w.Org, &w.Secret, &w.Created} }

// CreateWebhook makes a webhook. Its secret is kept as it is, since signatures are checked with it.
func (db *DB) CreateWebhook(ctx context.Context, org ID, secret string) (Webhook, error) {
	w := Webhook{ID: NewID(), Org: org, Secret: secret, Created: now()}
	return w, db.write(ctx, func(s *session) {
		s.exec(`INSERT INTO webhooks VALUES ($1, $2, $3, $4)`, w.ID, org, secret, w.Created)
	})
}

// Webhook returns a webhook of any organisation: its secret stands in for a token.
func (db *DB) Webhook(ctx context.Context, id ID) (Webhook, error) {
	s := db.read(ctx)
	w := one(s, (*Webhook).fields, selectWebhooks+`WHERE id = $1`, id)
	return w, s.err
}

// Webhooks returns an organisation's webhooks, oldest first.
func (db *DB) Webhooks(ctx context.Context, org ID) ([]Webhook, error) {
	s := db.read(ctx)
	all := list(s, (*Webhook).fields, selectWebhooks+`WHERE org = $1 ORDER BY created, id`, org)
	return all, s.err
}

// DeleteWebhook removes a webhook.
func (db *DB) DeleteWebhook(ctx context.Context, org, id ID) error {
	return db.write(ctx, func(s *session) { s.change(`DELETE FROM webhooks WHERE org = $1 AND id = $2`, org, id) })
}

// Deliver queues the fetch of a branch in each of some repositories. It returns no
// jobs for a delivery that came before. A delivery counts only once they are stored.
func (db *DB) Deliver(ctx context.Context, webhook ID, delivery string, repos []ID, branch string) (jobs []ID, err error) {
	err = db.write(ctx, func(s *session) {
		if s.exec(`INSERT INTO deliveries VALUES ($1, $2, $3) ON CONFLICT DO NOTHING`, webhook, hashOf(delivery), now()) {
			for _, repo := range repos {
				jobs = append(jobs, s.enqueue(repo, Fetch, branch))
			}
		}
	})
	return jobs, err
}
