package main

import (
	"database/sql"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/service/s3"

	"github.com/sextant-nav/sextant/internal/testkit/assert"
)

var storageKeys = []string{"AWS_ACCESS_KEY_ID=test", "AWS_SECRET_ACCESS_KEY=test-secret", "AWS_EC2_METADATA_DISABLED=true"}

// services are one PostgreSQL and one SeaweedFS for all tests, started when first needed.
var services struct {
	start     sync.Once
	up        bool
	dir       string
	processes []*exec.Cmd
	postgres  string
	s3        string
	places    int
}

// unavailable skips a test that needs what this machine lacks, but fails it in CI.
func unavailable(t *testing.T, what string) {
	t.Helper()
	if os.Getenv("CI") != "" {
		t.Fatalf("this machine lacks %s", what)
	}
	t.Skipf("this machine lacks %s; .ci/run installs what it can", what)
}

func findService(t *testing.T, name string) string {
	t.Helper()
	// Debian keeps PostgreSQL's programs off the PATH.
	if found, _ := filepath.Glob("/usr/lib/postgresql/*/bin/" + name); len(found) > 0 {
		return found[len(found)-1]
	}
	path, err := exec.LookPath(name)
	if err != nil {
		unavailable(t, name)
	}
	return must(filepath.EvalSymlinks(path))
}

// onServices returns an empty database and bucket.
func onServices(t *testing.T) place {
	t.Helper()
	if testing.Short() {
		t.Skip("starts PostgreSQL and SeaweedFS")
	}
	initdb, weed := findService(t, "initdb"), findService(t, "weed")
	services.start.Do(func() {
		services.dir = must(os.MkdirTemp("/tmp", "sextant-services-")) // where another user can get to it
		if err := os.Chmod(services.dir, 0o755); err != nil {
			t.Fatal(err)
		}
		startPostgres(t, initdb)
		startSeaweed(t, weed)
		services.up = true
	})
	if !services.up {
		t.Fatal("the services did not start")
	}
	services.places++
	name := fmt.Sprintf("test%d", services.places)
	db := must(sql.Open("pgx", services.postgres+"postgres"))
	defer func() { _ = db.Close() }()
	must(db.Exec("CREATE DATABASE " + name))
	return place{
		dir: t.TempDir(), database: services.postgres + name,
		storage: fmt.Sprintf("s3://sextant?endpoint=%s&region=us-east-1&use_path_style=true&prefix=%s/", services.s3, name),
	}
}

// freePorts returns so many different ports that are free now.
func freePorts(n int) (ports []string) {
	for range n {
		listener := must(net.Listen("tcp", "127.0.0.1:0"))
		defer func() { _ = listener.Close() }()
		ports = append(ports, strconv.Itoa(listener.Addr().(*net.TCPAddr).Port))
	}
	return ports
}

func startService(t *testing.T, cmd *exec.Cmd, ready func() bool) {
	log, ended := new(output), make(chan error, 1)
	cmd.Stdout, cmd.Stderr = log, log
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	services.processes = append(services.processes, cmd)
	go func() { ended <- cmd.Wait() }()
	defer func() {
		if t.Failed() {
			t.Log(log)
		}
	}()
	assert.Eventually(t, cmd.Path+" answers", func() bool { return len(ended) > 0 || ready() })
	if len(ended) > 0 {
		t.Fatalf("%s ended: %v", cmd.Path, <-ended)
	}
}

func startPostgres(t *testing.T, initdb string) {
	dir, port := filepath.Join(services.dir, "postgres"), freePorts(1)[0]
	if err := os.Mkdir(dir, 0o700); err != nil {
		t.Fatal(err)
	}
	var owner *syscall.Credential
	if os.Geteuid() == 0 { // which PostgreSQL refuses
		nobody := must(user.Lookup("nobody"))
		uid, gid := must(strconv.Atoi(nobody.Uid)), must(strconv.Atoi(nobody.Gid))
		owner = &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}
		if err := os.Chown(dir, uid, gid); err != nil {
			t.Fatal(err)
		}
	}
	command := func(name string, args ...string) *exec.Cmd {
		cmd := exec.Command(filepath.Join(filepath.Dir(initdb), name), append(args, "-D", dir)...)
		cmd.Dir, cmd.SysProcAttr = dir, &syscall.SysProcAttr{Credential: owner}
		return cmd
	}
	if out, err := command("initdb", "--username=sextant", "--auth=trust", "--encoding=UTF8", "--locale=C", "--no-sync").CombinedOutput(); err != nil {
		t.Fatalf("initdb: %v\n%s", err, out)
	}
	services.postgres = "postgres://sextant@127.0.0.1:" + port + "/"
	db := must(sql.Open("pgx", services.postgres+"postgres"))
	defer func() { _ = db.Close() }()
	startService(t, command("postgres", "-h", "127.0.0.1", "-p", port, "-k", "", "-F"), func() bool { return db.Ping() == nil })
}

func startSeaweed(t *testing.T, weed string) {
	dir, ports := filepath.Join(services.dir, "seaweed"), freePorts(8)
	if err := os.Mkdir(dir, 0o700); err != nil {
		t.Fatal(err)
	}
	cmd := exec.Command(weed, "server", "-dir="+dir, "-ip=127.0.0.1", "-s3", "-s3.port.iceberg=0", "-master.telemetry=false",
		"-master.volumeSizeLimitMB=64", "-volume.max=32", "-volume.minFreeSpace=100MiB",
		"-filer.localSocket="+filepath.Join(dir, "filer.sock"), "-s3.localSocket="+filepath.Join(dir, "s3.sock"))
	for i, part := range []string{"s3", "master", "volume", "filer"} {
		cmd.Args = append(cmd.Args, "-"+part+".port="+ports[2*i], "-"+part+".port.grpc="+ports[2*i+1])
	}
	cmd.Dir, cmd.Env, services.s3 = dir, append(os.Environ(), storageKeys...), "http://127.0.0.1:"+ports[0]
	store := s3.New(s3.Options{
		BaseEndpoint: &services.s3, Region: "us-east-1", UsePathStyle: true, HTTPClient: http.DefaultClient, RetryMaxAttempts: 1,
		Credentials: credentials.NewStaticCredentialsProvider("test", "test-secret", ""),
	})
	startService(t, cmd, func() bool {
		_, _ = store.CreateBucket(t.Context(), &s3.CreateBucketInput{Bucket: aws.String("sextant")}) // the write tells
		_, err := store.PutObject(t.Context(), &s3.PutObjectInput{Bucket: aws.String("sextant"), Key: aws.String("ready"), Body: strings.NewReader("yes")})
		return err == nil
	})
}

func stopServices() {
	for i, cmd := range services.processes {
		// PostgreSQL ends its children on this signal; SeaweedFS has none.
		_ = cmd.Process.Signal([]os.Signal{syscall.SIGQUIT, syscall.SIGKILL}[i])
		_, _ = cmd.Process.Wait()
	}
	_ = os.RemoveAll(services.dir)
}
