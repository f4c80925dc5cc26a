package main

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
)

type verifier struct{ base string }

func (v *verifier) check(id, code string) error {
	response, err := http.Post(fmt.Sprintf("%s/users/%s/verify", v.base, id), "text/plain", strings.NewReader(code))
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return errors.New(response.Status)
	}
	return nil
}
