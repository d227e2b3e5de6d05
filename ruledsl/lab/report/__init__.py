"""The designer's report. docs/report.md says what its figures mean.

`tracing` follows single games, and `course`, `swings`, `choices` and `contests` measure many traces.
`gathering` plays as much as `sizing` allows, into a `study` of each rule set. `findings` puts those in
sentences, and `page` sets them beside the `charts`.
"""
