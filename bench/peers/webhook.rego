package system

violations := data.main.find_violations(input.request.object)

main := {
	"apiVersion": "admission.k8s.io/v1",
	"kind": "AdmissionReview",
	"response": {"uid": input.request.uid, "allowed": count(violations) == 0, "status": {"message": concat(", ", violations)}},
}
