// Package rules is the layer that decides what may run. It compiles tools, skills and policy, chooses the skill for a
// request (rulebook), and simulates a plan (plansim).
//
// Nothing here imports the bus or a database driver, or interprets a customer's text. A skill reaches the world only
// through a function that its caller passes in. A new kind of tool is declared in package tool, and called in connect/backend.
package rules
