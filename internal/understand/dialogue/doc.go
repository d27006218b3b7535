// Package dialogue decides how a message follows from what its requester has said before.
//
// It goes by words alone and does no I/O, so that every service comes to the same view. Where words leave
// a doubt, it never acts: the question is asked again, or a person takes over.
//
// Its terms:
//
//   - A thread is one requester's part in a conversation: their latest request, the question that they were asked,
//     and their requests whose plans wait for approval.
//   - A confirmation is a question that states a change and asks for a yes.
//   - A bearing is what a message does to an earlier request. It may retract it ("never mind"), correct it
//     ("sorry, I meant 1002"), put it in doubt, or leave it alone.
//   - A grammar accepts a message only if it knows every word and sign in it. Only a grammar can recognise a yes,
//     a retraction or a correction. Its phrases are in vocabulary.go and action.go.
//   - A hint is a phrase that counts wherever it is in a message. Hints are often wrong, so none lets a write run
//     or ends a plan. They are in hints.go.
//   - A reference is a word that could be the number of an order or the like.
package dialogue
