#!/usr/bin/env bash
# Build the wheel and use it outside the checkout: first the base install, then the server's. Neither has torch.
set -euo pipefail
root=$PWD
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
export PHQLAB_WEIGHTS=$work/weights PHQLAB_CACHE=$work/cache XDG_STATE_HOME=$work/state

python=$root/.venv/bin/python
"$python" -m pip wheel --quiet --no-deps "$root"
"$python" -m venv --without-pip venv
install() {
    "$python" -m pip --python venv install --quiet --no-compile --constraint "$root/constraints.txt" "$(echo ./*.whl)$1"
    venv/bin/python -c 'from importlib.util import find_spec; assert not find_spec("torch")'
}
names_the_extra() {
    if venv/bin/phqlab "${@:2}" 2>error.txt; then exit 1; fi
    grep -q "'$1' extra" error.txt
}

install ""
printf 'speaker,truth,predicted\na,2,4\nb,8,11\nc,12,9\nd,20,16\ne,5,3\nf,14,15\n' >predictions.csv
venv/bin/phqlab evaluate predictions.csv --scale phq9 --resamples 200 --out evaluation
test -s evaluation/report.html
names_the_extra score demo

install "[server]"
echo "I have felt low and tired for weeks, and I sleep badly." >answer.txt
recording=$root/src/phqlab/demo_data/synthetic-answer.opus
for answer in answer.txt "$recording"; do
    venv/bin/phqlab score "$answer" | grep Estimate
done
names_the_extra models score answer.txt --model llm-rater
names_the_extra models score answer.txt --device cuda --cache empty

exec 3< <(exec venv/bin/phqlab serve --port 0)
server=$!
trap 'kill $server; rm -rf "$work"' EXIT
read -r _ address <&3
for field in 'text=<answer.txt' "audio=@$recording"; do
    curl --silent --show-error --fail --noproxy '*' --form "$field" "$address/v1/score" | grep -q '"status":"ok"'
done

venv/bin/phqlab demo --out demo
test -s demo/report.html
