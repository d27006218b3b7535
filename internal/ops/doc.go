// Package ops is the top layer: the work behind an operator's commands. It runs the services on one machine (fleet,
// busserver, busaccess), keeps their data (backup, erasure), sends tickets (submit, ticketfile), and tries a folder out against
// load (bench), past tickets (backtest) and attacks (attackdrill).
//
// Flags and printing stay in cmd/interlock. No service imports this layer.
package ops
