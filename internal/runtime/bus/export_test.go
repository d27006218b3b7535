package bus

var QuestionDigest = questionDigest
