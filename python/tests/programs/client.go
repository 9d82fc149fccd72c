// Calls the HTTP API through a generated client. Its arguments are the server's URL and a token.
package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"strings"

	"example/stillso"
)

func must[T any](answer T, _ *http.Response, err error) T {
	if err != nil {
		panic(err)
	}
	return answer
}

func main() {
	config := stillso.NewConfiguration()
	config.Servers = stillso.ServerConfigurations{{URL: os.Args[1]}}
	memory := stillso.NewAPIClient(config).MemoryAPI
	ctx := context.WithValue(context.Background(), stillso.ContextAccessToken, os.Args[2])

	days := 30.123456789
	fact := stillso.NewRememberArgs()
	fact.SetSubject("returns")
	fact.SetAttribute("window")
	fact.SetValue(stillso.Scalar{Float64: &days})
	fmt.Println(must(memory.Remember(ctx).RememberArgs(*fact).Execute()).Effect)

	checked := must(memory.Check(ctx).CheckArgs(*stillso.NewCheckArgs("returns", "window")).Execute())
	fmt.Println(checked.Status, *checked.GetValue().Scalar.Float64)

	query := stillso.NewRecallArgs()
	query.SetQuery("returns")
	bundle := must(memory.Recall(ctx).RecallArgs(*query).Execute())
	fmt.Println(len(bundle.Evidence), strings.Contains(bundle.Text, "window"))

	_, response, err := memory.Inspect(ctx).InspectArgs(*stillso.NewInspectArgs("missing")).Execute()
	var refusal *stillso.GenericOpenAPIError
	errors.As(err, &refusal)
	fmt.Println(response.StatusCode, refusal.Model().(stillso.Failure).Error.Code)

	table, _ := os.Create("rules.csv")
	table.WriteString("subject,attribute,value\nshipping,days,3\n")
	table.Seek(0, 0)
	fmt.Println(must(memory.CallImport(ctx).Source("rules").Body(table).Execute()).Added)
}
