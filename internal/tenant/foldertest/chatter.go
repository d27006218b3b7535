package foldertest

// Chatter is about 1 KiB of what customers write around a request.
const Chatter = `I have been a customer of yours for about three years now, and so have several of my neighbours. ` +
	`My sister first told me about the shop when we were both living in the north. We have since moved to a smaller town by the river. ` +
	`The weather here has been dreadful all week, and the children are at home with colds. My husband works nights at the hospital. ` +
	`I am writing this on the train, on my way to a meeting in the city. It has been a long month for all of us. ` +
	`The house is an old one, with a green door and a large tree in the garden. The neighbours are friendly and have bees. ` +
	`Next summer we hope to spend a few weeks with my parents on the coast. They are both retired and enjoy long walks. ` +
	`My father used to teach history at the local school. My mother paints landscapes and sings in a choir. ` +
	`Our dog is getting old and sleeps for most of the day. The cat is as lively as ever.`
