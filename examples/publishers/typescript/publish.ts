// Sends one ticket to Interlock over NATS, and prints its first outcome.
import { jetstream } from "@nats-io/jetstream";
import { connect } from "@nats-io/transport-node";

const patienceMs = 60_000;

const [id, email, body] = process.argv.slice(2);
const { NATS_URL: servers, NATS_USER: tenant, NATS_PASSWORD: pass } = process.env;
if (!id || !email || !body || !servers || !tenant || !pass) {
  throw new Error("usage: publish TICKET_ID EMAIL TEXT, with NATS_URL, NATS_USER and NATS_PASSWORD set");
}
// `verified` is the key to a customer's records: set it only for someone who is signed in.
const ticket = { id, requester: { email, verified: "email" }, body };

const bus = await connect({ servers, user: tenant, pass });
try {
  // A ticket system that must not miss an outcome reads with a durable consumer instead.
  const outcomes = bus.subscribe(`interlock.outcomes.${tenant}`);
  // This returns once the ticket is stored. After an error, send the same id again.
  const stored = await jetstream(bus).publish(`interlock.tickets.${tenant}`, JSON.stringify(ticket), {
    timeout: patienceMs,
  });
  setTimeout(() => {
    throw new Error("no outcome came; see `interlock status`");
  }, patienceMs).unref();
  for await (const outcome of outcomes) {
    if (outcome.headers?.get("Interlock-Intake") === String(stored.seq)) {
      console.log(outcome.string());
      break;
    }
  }
} finally {
  await bus.close();
}
