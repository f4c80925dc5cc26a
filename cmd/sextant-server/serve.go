package main

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"os"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"github.com/sextant-nav/sextant/internal/httpapi"
	"github.com/sextant-nav/sextant/internal/model"
	"github.com/sextant-nav/sextant/internal/team"
	"github.com/sextant-nav/sextant/internal/team/assemble"
	"github.com/sextant-nav/sextant/internal/tool"
)

type serveOptions struct {
	team                  team.Options
	api                   httpapi.Options
	listen, metricsListen string
	certificate, key      string
}

func serveCommand() *cobra.Command {
	o := &serveOptions{team: team.Defaults()}
	command := &cobra.Command{
		Use: "serve", Short: "Run the server", Args: cobra.NoArgs,
		Example: "  sextant-server serve --data /var/lib/sextant --listen :7077",
		RunE:    func(command *cobra.Command, _ []string) error { return o.serve(command.Context()) },
	}
	flags, t := command.Flags(), &o.team
	flags.SortFlags = false
	flags.StringVar(&t.Dir, "data", "", "the server's folder, `DIR`")
	flags.StringVar(&o.listen, "listen", "127.0.0.1:7077", "the `ADDRESS` to answer on")
	flags.StringVar(&o.metricsListen, "metrics-listen", "", "serve /metrics on this `ADDRESS` alone")
	flags.StringVar(&o.certificate, "tls-cert", "", "speak HTTPS, with the certificate in this `FILE`")
	flags.StringVar(&o.key, "tls-key", "", "the certificate's key `FILE`")
	flags.StringVar(&t.Postgres, "database", "", "PostgreSQL's `URL`, in place of the folder's database")
	flags.StringVar(&t.Storage, "storage", "", "an s3:// or file:// `URL`, in place of the folder's blobs")
	flags.Float64Var(&o.api.Rate, "rate", 50, "requests a second for each token; 0 for no limit")
	flags.IntVar(&o.api.Burst, "burst", 200, "requests at once for each token")
	flags.Var((*size)(&t.MaxUpload), "max-upload", "the largest upload")
	flags.Var((*size)(&t.MaxExpanded), "max-expanded", "the most that an upload or a fetched commit expands to")
	flags.Var((*size)(&t.CacheMemory), "cache-memory", "memory for open indexes")
	flags.Var((*size)(&t.CacheDisk), "cache-disk", "disk for the indexes at hand")
	flags.IntVar(&t.Jobs, "jobs", t.Jobs, "jobs at once; 0 leaves jobs and polling to other replicas")
	flags.Var((*size)(&t.JobMemory), "job-memory", "the most memory for one job")
	flags.DurationVar(&t.JobTimeout, "job-timeout", t.JobTimeout, "the longest job")
	flags.DurationVar(&t.Lease, "job-lease", t.Lease, "how long a dead replica's job waits for another")
	flags.DurationVar(&t.Grace, "grace", t.Grace, "how long requests, and then jobs, may go on after a signal")
	flags.DurationVar(&t.Poll, "poll", t.Poll, "how often each remote is asked for its branches; 0 for only when it is registered")
	flags.StringSliceVar(&t.Remotes.Allowed, "allow-remote", nil, "also read the remotes under this `URL`, though it is private or not HTTPS; repeatable")
	flags.BoolVar(&t.Unconfined, "unconfined", false, "parse source even where the parser cannot be kept from the server's files")
	flags.DurationVar(&t.Retention, "retention", t.Retention, "how long idle branches and old commits are kept; 0 for ever")
	flags.DurationVar(&t.BlobGrace, "blob-grace", t.BlobGrace, "how much longer their files are kept")
	flags.StringVar(&t.Embeddings.Provider, "embeddings-provider", "", "also rank searches by a model, to which source is sent: openai or voyage")
	flags.StringVar(&t.Embeddings.URL, "embeddings-url", "", "the model's endpoint")
	flags.StringVar(&t.Embeddings.Model, "embeddings-model", "", "the model's name")
	flags.StringVar(&t.Embeddings.KeyEnv, "embeddings-key-env", "", "the variable that holds its key")
	_ = command.MarkFlagRequired("data") // it exists
	command.MarkFlagsRequiredTogether("tls-cert", "tls-key")
	return command
}

// size is a flag's number of bytes.
type size int64

func (s *size) String() string { return humanize.IBytes(uint64(*s)) }
func (s *size) Type() string   { return "size" }

func (s *size) Set(text string) error {
	n, err := humanize.ParseBytes(text)
	if err != nil || n == 0 || n > 1<<60 {
		return errors.New("give a size such as 512MiB")
	}
	*s = size(n)
	return nil
}

func (o *serveOptions) check() error {
	switch t := o.team; {
	case t.Dir == "":
		return tool.Usagef("--data must name a folder")
	case t.Postgres != "" && t.Storage == "":
		return tool.Usagef("--database needs --storage, or each replica would keep uploads where no other finds them; give an s3:// URL, or file:///DIR for a folder that all have")
	case o.api.Rate < 0 || o.api.Burst < 1 || t.Jobs < 0 || t.Poll < 0 || t.Retention < 0 || t.BlobGrace < 0:
		return tool.Usagef("no count or time may be negative, and --burst must be at least 1")
	case min(t.Lease, t.JobTimeout, t.Grace) < time.Second:
		return tool.Usagef("--job-lease, --job-timeout and --grace must be at least 1s")
	case t.Embeddings.IsOn():
		if _, err := model.NewEmbedder(t.Embeddings, os.Getenv); err != nil {
			return tool.Usagef("%s", strings.ReplaceAll(err.Error(), "embeddings.", "--embeddings-"))
		}
	}
	return nil
}

func (o *serveOptions) serve(ctx context.Context) (err error) {
	if err := o.check(); err != nil {
		return err
	}
	log := slog.Default()
	var secure *tls.Config
	if o.certificate != "" {
		pair, err := tls.LoadX509KeyPair(o.certificate, o.key)
		if err != nil {
			return fmt.Errorf("reading --tls-cert and --tls-key: %w", err)
		}
		secure = &tls.Config{Certificates: []tls.Certificate{pair}}
	}
	if !assemble.CanConfine() && !o.team.Unconfined {
		log.Warn("source will not be read from remotes", "reason", assemble.ErrUnconfined)
	}
	o.team.Logger, o.api.NoMetrics = log, o.metricsListen != ""
	server, err := team.Open(ctx, o.team)
	if err != nil {
		return err
	}
	defer func() {
		err = errors.Join(err, server.Close())
		log.Info("stopped")
	}()
	group, ctx := errgroup.WithContext(ctx)
	serve := func(message, address string, handler http.Handler) {
		group.Go(func() error {
			listener, err := net.Listen("tcp", address)
			if err != nil {
				return err
			}
			log.Info(message, "address", listener.Addr().String())
			return httpapi.Serve(ctx, listener, handler, secure, o.team.Grace, log)
		})
	}
	serve("listening", o.listen, httpapi.New(server, o.api))
	if o.metricsListen != "" {
		serve("serving metrics", o.metricsListen, httpapi.Metrics(server))
	}
	return group.Wait()
}
