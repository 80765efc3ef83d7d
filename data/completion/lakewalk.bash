# bash completion for lakewalk; the program itself lists the candidates.

_lakewalk() {
	local word
	local -a words
	# COMP_WORDS is split at colons, and keeps the user's backslashes.
	# shellcheck disable=SC2162
	read -a words <<<"${COMP_LINE:0:COMP_POINT}_"
	words[${#words[@]} - 1]=${words[${#words[@]} - 1]%_}
	COMPREPLY=()
	while IFS= read -r word; do
		printf -v word %q "$word"
		COMPREPLY+=("$word")
	done < <("$1" complete -- "${words[@]:1}" 2>/dev/null)
}

complete -o default -F _lakewalk lakewalk
