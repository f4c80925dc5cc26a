package team

import (
	"context"
	"math"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
)

// Metrics are a replica's measurements. No label names a tenant or a repository.
type Metrics struct {
	*prometheus.Registry
	// Requests times requests, by operation and status.
	Requests *prometheus.HistogramVec
	jobs     *prometheus.HistogramVec
	uploaded prometheus.Counter
}

func newMetrics(s *Server) *Metrics {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	add := promauto.With(registry)
	gauge := func(name, help string, value func() float64) {
		add.NewGaugeFunc(prometheus.GaugeOpts{Name: name, Help: help}, value)
	}
	gauge("sextant_indexes_open", "Indexes that are open.", func() float64 { return float64(s.shelf.Usage().Open) })
	gauge("sextant_indexes_memory_bytes", "The most memory that the open indexes are reckoned to take.", func() float64 { return float64(s.shelf.Usage().Memory) })
	gauge("sextant_indexes_disk_bytes", "The size of the indexes on this replica's disk.", func() float64 { return float64(s.shelf.Usage().Disk) })
	gauge("sextant_jobs_queued", "Jobs that wait, on all replicas.", func() float64 {
		ctx, cancel := context.WithTimeout(context.Background(), 2*time.Second)
		defer cancel()
		n, err := s.DB.Backlog(ctx)
		if err != nil {
			return math.NaN()
		}
		return float64(n)
	})
	return &Metrics{
		Registry: registry,
		Requests: add.NewHistogramVec(prometheus.HistogramOpts{Name: "sextant_request_seconds", Help: "The time to answer a request."}, []string{"operation", "status"}),
		jobs: add.NewHistogramVec(prometheus.HistogramOpts{
			Name: "sextant_job_seconds", Help: "The time of an attempt at a job.", Buckets: prometheus.ExponentialBuckets(0.1, 3, 10),
		}, []string{"kind", "outcome"}),
		uploaded: add.NewCounter(prometheus.CounterOpts{Name: "sextant_uploaded_bytes_total", Help: "The size of the uploads that were accepted."}),
	}
}
