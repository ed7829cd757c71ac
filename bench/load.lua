-- A wrk script: posts the file named after `--`, and prints the results as one line of JSON.
function init(args)
  wrk.method = "POST"
  wrk.headers["Content-Type"] = "application/json"
  wrk.body = io.open(args[1], "rb"):read("*a")
end

function done(summary, latency)
  local errors = summary.errors
  io.write(string.format('{"rate":%f,"p99":%f,"failures":%d}\n', summary.requests / summary.duration * 1e6,
    latency:percentile(99) / 1000, errors.connect + errors.read + errors.write + errors.status + errors.timeout))
end
