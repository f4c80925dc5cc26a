// Mailer tells users what happened to their accounts.
package main

import (
	"log"

	"github.com/nats-io/nats.go"
)

func main() {
	broker, err := nats.Connect("nats://broker:4222")
	if err != nil {
		log.Fatal(err)
	}
	if _, err := broker.Subscribe("user.*", notify); err != nil {
		log.Fatal(err)
	}
	select {}
}

func notify(message *nats.Msg) { sendMail(string(message.Data), message.Subject) }

func sendMail(user, subject string) { log.Printf("to %s: %s", user, subject) }
