package busaccess

import (
	"github.com/interlock/interlock/internal/runtime/bus"
)

// A client uses JetStream by publishing requests to its API. Each function here returns the subjects that one use needs.

func readStream(stream string) []string {
	return []string{"$JS.API.STREAM.INFO." + stream, "$JS.API.STREAM.MSG.GET." + stream}
}

// consumeStream allows pulling and acknowledging messages through the stream's existing consumers.
func consumeStream(stream string) []string {
	return []string{
		"$JS.API.CONSUMER.INFO." + stream + ".*",
		"$JS.API.CONSUMER.MSG.NEXT." + stream + ".*",
		"$JS.ACK." + stream + ".>",
		"$JS.ACK.*.*." + stream + ".>",
	}
}

// writeRecords also lets the records' owner wait for the audit log to catch up, and then check its records against the log.
func writeRecords(stream bus.RecordStream) []string {
	return append(readStream(stream.Stream()),
		stream.Subjects()+">",
		bus.Evidence,
		"$JS.API.STREAM.INFO."+bus.Audit.Stream(),
		"$JS.API.CONSUMER.INFO."+bus.Audit.Stream()+".*",
	)
}

func deleteRecords(stream bus.RecordStream) []string {
	return []string{"$JS.API.STREAM.MSG.DELETE." + stream.Stream()}
}

// readQueueLengths shows how long each queue is, but none of its messages.
func readQueueLengths() []string {
	return []string{"$JS.API.STREAM.INFO.*", "$JS.API.CONSUMER.INFO.*.*", "$JS.API.CONSUMER.LIST.*"}
}
