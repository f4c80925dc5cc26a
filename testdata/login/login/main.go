// Login signs users in, once the verifier accepts their code.
package main

import (
	"database/sql"
	"encoding/json"
	"log"
	"net/http"
	"os"
)

type server struct {
	db       *sql.DB
	verifier *verifier
}

func main() {
	db, err := sql.Open(os.Getenv("DB_DRIVER"), os.Getenv("DB_URL"))
	if err != nil {
		log.Fatal(err)
	}
	s := &server{db: db, verifier: &verifier{base: os.Getenv("VERIFIER_URL")}}
	mux := http.NewServeMux()
	mux.Handle("POST /login", logged(http.HandlerFunc(s.login)))
	log.Fatal(http.ListenAndServe(":8080", mux))
}

func logged(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		log.Print(r.URL.Path)
		next.ServeHTTP(w, r)
	})
}

func (s *server) login(w http.ResponseWriter, r *http.Request) {
	var form struct{ Email, Code string }
	if err := json.NewDecoder(r.Body).Decode(&form); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	id, err := s.findUser(form.Email)
	if err == nil {
		err = s.verifier.check(id, form.Code)
	}
	if err != nil {
		http.Error(w, "wrong email or code", http.StatusUnauthorized)
	}
}

func (s *server) findUser(email string) (id string, err error) {
	err = s.db.QueryRow("SELECT id FROM users WHERE email = $1", email).Scan(&id)
	return id, err
}
