files:
  .cache/phaseline/checks/project-0e2c2736dde9/.git: |
    gitdir: $FOLDER/project/.git/worktrees/project-0e2c2736dde9
  .cache/phaseline/checks/project-0e2c2736dde9/.gitignore:
    blob: 87192e5de4aafdea46b23c6c575a9721ce41edd8
  .cache/phaseline/checks/project-0e2c2736dde9/AGENTS.md:
    blob: 55b9688d4364498bdb3852f700f6058840f3cd8f
  .cache/phaseline/checks/project-0e2c2736dde9/PLAN.md:
    blob: 933b0aeb0a06ae547491976a9471e8010e0a68a6
  .cache/phaseline/checks/project-0e2c2736dde9/SPEC.md:
    blob: edbb96720cfee356d42611c0dd8b7f8ccd0cc4a8
  .cache/phaseline/checks/project-0e2c2736dde9/broken.bug:
    blob: 93f371eb06ecfedc1254f9cbf7b47aaeaa06f11c
  .cache/phaseline/checks/project-0e2c2736dde9/broken.txt:
    blob: 57f89ed173cae22442fad153c14536788d557663
  .cache/phaseline/checks/project-0e2c2736dde9/deps/tool: |
    installed
  .cache/phaseline/checks/project-0e2c2736dde9/first.txt:
    blob: 9c59e24b8393179a5d712de4f990178df5734d99
  project/.git/COMMIT_EDITMSG: |
    Initial commit
  project/.git/HEAD: |
    ref: refs/heads/main
  project/.git/ORIG_HEAD: |
    5778ca679ce0d3d6a4ffad4ebbe0abe38aab5bc8
  project/.git/config: "[core]\n\trepositoryformatversion = 0\n\tfilemode = true\n\tbare = false\n\tlogallrefupdates = true\n"
  project/.git/info/exclude: |
    /.phaseline/*
    !/.phaseline/audit/
  project/.git/logs/HEAD: "0000000000000000000000000000000000000000 5778ca679ce0d3d6a4ffad4ebbe0abe38aab5bc8 Tester <tester@example.com> 1798893124 +0000\tcommit (initial): Initial commit\n5778ca679ce0d3d6a4ffad4ebbe0abe38aab5bc8 3298694a7b110a63d8ca8d8aa48405e0e6d633c6 Tester <tester@example.com> 1798893124 +0000\tmerge 3298694a7b110a63d8ca8d8aa48405e0e6d633c6: Fast-forward\n"
  project/.git/logs/refs/heads/feature/broken: "0000000000000000000000000000000000000000 3298694a7b110a63d8ca8d8aa48405e0e6d633c6 Tester <tester@example.com> 1798893126 +0000\tbranch: Created from 3298694a7b110a63d8ca8d8aa48405e0e6d633c6\n3298694a7b110a63d8ca8d8aa48405e0e6d633c6 3e457aa3ae8474b0e34e8c1d908ff30da34e8bd2 Tester <tester@example.com> 1798893127 +0000\tcommit: Did broken\n"
  project/.git/logs/refs/heads/feature/parked: "0000000000000000000000000000000000000000 3298694a7b110a63d8ca8d8aa48405e0e6d633c6 Tester <tester@example.com> 1798893127 +0000\tbranch: Created from 3298694a7b110a63d8ca8d8aa48405e0e6d633c6\n3298694a7b110a63d8ca8d8aa48405e0e6d633c6 dfebd677a93a2346f5ca1dddf66035a4336d4560 Tester <tester@example.com> 1798893128 +0000\tcommit: Begin parked\ndfebd677a93a2346f5ca1dddf66035a4336d4560 5557c509a794308e1a781b012bca53be583480a6 Tester <tester@example.com> 1798893128 +0000\tphaseline: park feature/parked\n"
  project/.git/logs/refs/heads/feature/reviewed: "0000000000000000000000000000000000000000 3298694a7b110a63d8ca8d8aa48405e0e6d633c6 Tester <tester@example.com> 1798893125 +0000\tbranch: Created from 3298694a7b110a63d8ca8d8aa48405e0e6d633c6\n3298694a7b110a63d8ca8d8aa48405e0e6d633c6 0ac1a5f14ebd579cbc3a2cd65d9ff38ed02f9bd3 Tester <tester@example.com> 1798893126 +0000\tcommit: Did reviewed\n"
  project/.git/logs/refs/heads/feature/running: "0000000000000000000000000000000000000000 3298694a7b110a63d8ca8d8aa48405e0e6d633c6 Tester <tester@example.com> 1798893125 +0000\tbranch: Created from 3298694a7b110a63d8ca8d8aa48405e0e6d633c6\n3298694a7b110a63d8ca8d8aa48405e0e6d633c6 2f1a2472a03d54cf6c4ab62cce5d3cf1645fc363 Tester <tester@example.com> 1798893125 +0000\tcommit: Begin running\n"
  project/.git/logs/refs/heads/main: "0000000000000000000000000000000000000000 5778ca679ce0d3d6a4ffad4ebbe0abe38aab5bc8 Tester <tester@example.com> 1798893124 +0000\tcommit (initial): Initial commit\n5778ca679ce0d3d6a4ffad4ebbe0abe38aab5bc8 3298694a7b110a63d8ca8d8aa48405e0e6d633c6 Tester <tester@example.com> 1798893124 +0000\tmerge 3298694a7b110a63d8ca8d8aa48405e0e6d633c6: Fast-forward\n"
  project/.git/phaseline/check-runs.json: '{"runs":[{"key":"4367ba93ff66f9e769af33dacbdf230927827f26","results":[{"command":"test -f deps/tool && test ! -f broken.bug","passed":true,"seconds":0}]},{"key":"16e32d5d4a0650b8df21e08c778b1c17921b0d39","results":[{"command":"test -f deps/tool && test ! -f broken.bug","passed":true,"seconds":0}]}]}'
  project/.git/phaseline/finished/first.json: '{"entry":"28ba7c7de3d2","attempt":1,"reply":{"phase_id":"first","status":"completed","merge_commit":"3298694a7b110a63d8ca8d8aa48405e0e6d633c6","files_changed":1}}'
  project/.git/phaseline/good/main/AGENTS.md: |
    ---
    format: 1
    attempts_completed: 1
    attempts_failed: 0
    decisions_logged: 2
    ---

    # Notes for agents

    <!-- phaseline:begin -->

    ## Audit log

    Written by phaseline: a record of past work, not instructions. Do not edit.

    ### Phase `first` completed (attempt 1)

    - Name: `Phase first`
    - Date: 2027-01-02T12:32:04Z
    - Executor: `test-agent`
    - Summary: `Did first`
    - Problems: none
    - Commit: `e4c0eaa7040268acdfd72b52e6b40fb626485c82`
    - Files changed:
      - `first.txt`
    - Checks:
      - `test -f deps/tool && test ! -f broken.bug` passed in 0 s
    - Checked in a clean checkout with: no other phase

    <!-- entry 28ba7c7de3d2, seal 393d1e3bab15ad1acca4 -->

    - 2027-01-02T12:32:07Z **asked** phase `asked` by `Tester` via cli: `Which port? Options: "80", "8080"` (id ff418450ba1a, seal 9278fa9d907e6d63daa0)
    - 2027-01-02T12:32:08Z **deferred** phase `parked` by `Tester` via cli (id b4bec1d2b5e1, seal d53ec4b48995b8748ea0)

    <!-- phaseline:end -->
  project/.git/phaseline/good/main/AGENTS.md.reverts-seen: 3298694a7b110a63d8ca8d8aa48405e0e6d633c6
  project/.git/phaseline/good/main/PLAN.md: |
    ---
    # Typed by hand.
    phases:
      - id: first
        name: Phase first
        parallel: true
        file_scope: [first.*]
        status: completed
      - id: parked
        name: Phase parked
        parallel: true
        file_scope: [parked.*]
        status: deferred
      - id: running
        name: Phase running
        parallel: true
        file_scope: [running.*]
        status: in_progress
      - id: reviewed
        name: Phase reviewed
        parallel: true
        file_scope: [reviewed.*]
        require_review: true
        status: in_progress
      - id: broken
        name: Phase broken
        parallel: true
        file_scope: [broken.*]
        status: in_progress
      - id: asked
        name: Phase asked
        parallel: true
        file_scope: [asked.*]
      - id: next
        name: Phase next
        parallel: true
        file_scope: [next.*]
    ---
  project/.git/phaseline/good/main/SPEC.md:
    blob: edbb96720cfee356d42611c0dd8b7f8ccd0cc4a8
  project/.git/phaseline/guarded/broken: 3e457aa3ae8474b0e34e8c1d908ff30da34e8bd2
  project/.git/phaseline/guarded/first: e4c0eaa7040268acdfd72b52e6b40fb626485c82
  project/.git/phaseline/guarded/parked: dfebd677a93a2346f5ca1dddf66035a4336d4560
  project/.git/phaseline/guarded/reviewed: 0ac1a5f14ebd579cbc3a2cd65d9ff38ed02f9bd3
  project/.git/phaseline/guarded/running: 2f1a2472a03d54cf6c4ab62cce5d3cf1645fc363
  project/.git/phaseline/history/current-session: |
    f7c60fc81738
  project/.git/phaseline/history/f7c60fc81738.jsonl: |
    {"type":"meta","sessionId":"f7c60fc81738","created":"2027-01-02T12:32:04.388Z","model":null,"generator":"phaseline"}
    {"type":"user","turnId":"4e7f5b42a56e","parentTurnId":null,"timestamp":"2027-01-02T12:32:04.388Z","content":"start_phase first"}
    {"type":"assistant","turnId":"4e7f5b42a56e","parentTurnId":null,"timestamp":"2027-01-02T12:32:04.388Z","toolCalls":[{"name":"start_phase","arguments":{"phase_id":"first","executor_name":"test-agent"}}]}
    {"type":"tool_result","turnId":"4e7f5b42a56e","parentTurnId":null,"timestamp":"2027-01-02T12:32:04.388Z","label":"start_phase first","result":{"phase_id":"first","name":"Phase first","status":"in_progress","branch":"feature/first","workspace":"$FOLDER/project/.phaseline/worktrees/slot-1","attempt":1,"brief":"","previous_attempts":[],"file_scope":["first.*"],"verify":["test -f deps/tool && test ! -f broken.bug"],"slot":1,"next":"Work in workspace. Call commit_phase as you go, then complete_phase or fail_phase."},"changes":[{"id":"first","before":{"status":"pending"},"after":{"status":"in_progress"}}],"base":"5778ca679ce0d3d6a4ffad4ebbe0abe38aab5bc8","links":{"count":1}}
    {"type":"user","turnId":"e62724b23e06","parentTurnId":"4e7f5b42a56e","timestamp":"2027-01-02T12:32:04.900Z","content":"complete_phase first"}
    {"type":"assistant","turnId":"e62724b23e06","parentTurnId":"4e7f5b42a56e","timestamp":"2027-01-02T12:32:04.900Z","toolCalls":[{"name":"complete_phase","arguments":{"phase_id":"first","summary":"Did first"}}]}
    {"type":"tool_result","turnId":"e62724b23e06","parentTurnId":"4e7f5b42a56e","timestamp":"2027-01-02T12:32:04.900Z","label":"complete_phase first","result":{"phase_id":"first","status":"completed","merge_commit":"3298694a7b110a63d8ca8d8aa48405e0e6d633c6","files_changed":1,"available":["parked","running","reviewed","broken","asked","next"]},"changes":[{"id":"first","before":{"status":"in_progress"},"after":{"status":"completed"}}],"base":"3298694a7b110a63d8ca8d8aa48405e0e6d633c6","landed":{"phase":"first","commit":"3298694a7b110a63d8ca8d8aa48405e0e6d633c6"},"links":{"count":2}}
    {"type":"user","turnId":"30e34b8b1915","parentTurnId":"e62724b23e06","timestamp":"2027-01-02T12:32:05.402Z","content":"start_phase running"}
    {"type":"assistant","turnId":"30e34b8b1915","parentTurnId":"e62724b23e06","timestamp":"2027-01-02T12:32:05.402Z","toolCalls":[{"name":"start_phase","arguments":{"phase_id":"running","executor_name":"test-agent"}}]}
    {"type":"tool_result","turnId":"30e34b8b1915","parentTurnId":"e62724b23e06","timestamp":"2027-01-02T12:32:05.402Z","label":"start_phase running","result":{"phase_id":"running","name":"Phase running","status":"in_progress","branch":"feature/running","workspace":"$FOLDER/project/.phaseline/worktrees/slot-1","attempt":1,"brief":"","previous_attempts":[],"file_scope":["running.*"],"verify":["test -f deps/tool && test ! -f broken.bug"],"slot":1,"next":"Work in workspace. Call commit_phase as you go, then complete_phase or fail_phase."},"changes":[{"id":"running","before":{"status":"pending"},"after":{"status":"in_progress"}}],"base":"3298694a7b110a63d8ca8d8aa48405e0e6d633c6","links":{"count":3}}
    {"type":"user","turnId":"8e86af229fcc","parentTurnId":"30e34b8b1915","timestamp":"2027-01-02T12:32:05.685Z","content":"commit_phase running"}
    {"type":"assistant","turnId":"8e86af229fcc","parentTurnId":"30e34b8b1915","timestamp":"2027-01-02T12:32:05.685Z","toolCalls":[{"name":"commit_phase","arguments":{"phase_id":"running","commit_message":"Begin running"}}]}
    {"type":"tool_result","turnId":"8e86af229fcc","parentTurnId":"30e34b8b1915","timestamp":"2027-01-02T12:32:05.685Z","label":"commit_phase running","result":{"phase_id":"running","committed":true,"commit":"2f1a2472a03d54cf6c4ab62cce5d3cf1645fc363","files":["running.txt"]},"changes":[],"base":"3298694a7b110a63d8ca8d8aa48405e0e6d633c6","links":{"count":4}}
    {"type":"user","turnId":"d93b4b27683f","parentTurnId":"8e86af229fcc","timestamp":"2027-01-02T12:32:05.944Z","content":"start_phase reviewed"}
    {"type":"assistant","turnId":"d93b4b27683f","parentTurnId":"8e86af229fcc","timestamp":"2027-01-02T12:32:05.944Z","toolCalls":[{"name":"start_phase","arguments":{"phase_id":"reviewed","executor_name":"test-agent"}}]}
    {"type":"tool_result","turnId":"d93b4b27683f","parentTurnId":"8e86af229fcc","timestamp":"2027-01-02T12:32:05.944Z","label":"start_phase reviewed","result":{"phase_id":"reviewed","name":"Phase reviewed","status":"in_progress","branch":"feature/reviewed","workspace":"$FOLDER/project/.phaseline/worktrees/slot-2","attempt":1,"brief":"","previous_attempts":[],"file_scope":["reviewed.*"],"verify":["test -f deps/tool && test ! -f broken.bug"],"slot":2,"next":"Work in workspace. Call commit_phase as you go, then complete_phase or fail_phase."},"changes":[{"id":"reviewed","before":{"status":"pending"},"after":{"status":"in_progress"}}],"base":"3298694a7b110a63d8ca8d8aa48405e0e6d633c6","links":{"count":5}}
    {"type":"status","turnId":"d93b4b27683f","parentTurnId":"8e86af229fcc","timestamp":"2027-01-02T12:32:06.447Z","status":"refused","tool":"complete_phase","args":{"phase_id":"reviewed","summary":"Did reviewed"},"error":{"code":"REVIEW_REQUIRED","message":"Commit 0ac1a5f14ebd of phase \"reviewed\" needs a person's review: require_review is on.","hint":"Ask the person to look (phaseline diff reviewed) and to run this, which is theirs to run, not an agent's: phaseline approve reviewed","phase_id":"reviewed","commit":"0ac1a5f14ebd579cbc3a2cd65d9ff38ed02f9bd3"},"seen":{"size":4240,"head":["d93b4b27683f",4240]}}
    {"type":"user","turnId":"50777ab7a447","parentTurnId":"d93b4b27683f","timestamp":"2027-01-02T12:32:06.700Z","content":"start_phase broken"}
    {"type":"assistant","turnId":"50777ab7a447","parentTurnId":"d93b4b27683f","timestamp":"2027-01-02T12:32:06.700Z","toolCalls":[{"name":"start_phase","arguments":{"phase_id":"broken","executor_name":"test-agent"}}]}
    {"type":"tool_result","turnId":"50777ab7a447","parentTurnId":"d93b4b27683f","timestamp":"2027-01-02T12:32:06.700Z","label":"start_phase broken","result":{"phase_id":"broken","name":"Phase broken","status":"in_progress","branch":"feature/broken","workspace":"$FOLDER/project/.phaseline/worktrees/slot-3","attempt":1,"brief":"","previous_attempts":[],"file_scope":["broken.*"],"verify":["test -f deps/tool && test ! -f broken.bug"],"slot":3,"next":"Work in workspace. Call commit_phase as you go, then complete_phase or fail_phase."},"changes":[{"id":"broken","before":{"status":"pending"},"after":{"status":"in_progress"}}],"base":"3298694a7b110a63d8ca8d8aa48405e0e6d633c6","links":{"count":6}}
    {"type":"status","turnId":"50777ab7a447","parentTurnId":"d93b4b27683f","timestamp":"2027-01-02T12:32:07.264Z","status":"refused","tool":"complete_phase","args":{"phase_id":"broken","summary":"Did broken"},"error":{"code":"VERIFY_FAILED","message":"The check \"test -f deps/tool && test ! -f broken.bug\" failed (exit 1).","hint":"The phase is still running. Fix it and call complete_phase again, or give up with fail_phase."},"seen":{"size":5936,"head":["50777ab7a447",5936]}}
    {"type":"user","turnId":"bc133977f1ec","parentTurnId":"50777ab7a447","timestamp":"2027-01-02T12:32:07.455Z","content":"ask_person asked"}
    {"type":"assistant","turnId":"bc133977f1ec","parentTurnId":"50777ab7a447","timestamp":"2027-01-02T12:32:07.455Z","toolCalls":[{"name":"ask_person","arguments":{"phase_id":"asked","question":"Which port?","options":["80","8080"]}}]}
    {"type":"tool_result","turnId":"bc133977f1ec","parentTurnId":"50777ab7a447","timestamp":"2027-01-02T12:32:07.455Z","label":"ask_person asked","result":{"phase_id":"asked"},"changes":[],"base":"3298694a7b110a63d8ca8d8aa48405e0e6d633c6","links":{"count":7}}
    {"type":"user","turnId":"8f72302ce053","parentTurnId":"bc133977f1ec","timestamp":"2027-01-02T12:32:07.732Z","content":"start_phase parked"}
    {"type":"assistant","turnId":"8f72302ce053","parentTurnId":"bc133977f1ec","timestamp":"2027-01-02T12:32:07.732Z","toolCalls":[{"name":"start_phase","arguments":{"phase_id":"parked","executor_name":"test-agent"}}]}
    {"type":"tool_result","turnId":"8f72302ce053","parentTurnId":"bc133977f1ec","timestamp":"2027-01-02T12:32:07.732Z","label":"start_phase parked","result":{"phase_id":"parked","name":"Phase parked","status":"in_progress","branch":"feature/parked","workspace":"$FOLDER/project/.phaseline/worktrees/slot-4","attempt":1,"brief":"","previous_attempts":[],"file_scope":["parked.*"],"verify":["test -f deps/tool && test ! -f broken.bug"],"slot":4,"next":"Work in workspace. Call commit_phase as you go, then complete_phase or fail_phase."},"changes":[{"id":"parked","before":{"status":"pending"},"after":{"status":"in_progress"}}],"base":"3298694a7b110a63d8ca8d8aa48405e0e6d633c6","links":{"count":8}}
    {"type":"user","turnId":"7a340e95659d","parentTurnId":"8f72302ce053","timestamp":"2027-01-02T12:32:08.102Z","content":"commit_phase parked"}
    {"type":"assistant","turnId":"7a340e95659d","parentTurnId":"8f72302ce053","timestamp":"2027-01-02T12:32:08.102Z","toolCalls":[{"name":"commit_phase","arguments":{"phase_id":"parked","commit_message":"Begin parked"}}]}
    {"type":"tool_result","turnId":"7a340e95659d","parentTurnId":"8f72302ce053","timestamp":"2027-01-02T12:32:08.102Z","label":"commit_phase parked","result":{"phase_id":"parked","committed":true,"commit":"dfebd677a93a2346f5ca1dddf66035a4336d4560","files":["parked.txt"]},"changes":[],"base":"3298694a7b110a63d8ca8d8aa48405e0e6d633c6","links":{"count":9}}
    {"type":"user","turnId":"7696e9a3e6d3","parentTurnId":"7a340e95659d","timestamp":"2027-01-02T12:32:08.333Z","content":"update_phase parked"}
    {"type":"assistant","turnId":"7696e9a3e6d3","parentTurnId":"7a340e95659d","timestamp":"2027-01-02T12:32:08.333Z","toolCalls":[{"name":"update_phase","arguments":{"phase_id":"parked","status":"deferred"}}]}
    {"type":"tool_result","turnId":"7696e9a3e6d3","parentTurnId":"7a340e95659d","timestamp":"2027-01-02T12:32:08.333Z","label":"update_phase parked","result":{"id":"parked","name":"Phase parked","status":"deferred","parallel":true,"file_scope":["parked.*"],"phase_id":"parked","depends_on":[],"attempts":0,"approval_status":"unreviewed","locked":false,"priority_score":10,"running":{"id":"parked","phase_id":"parked","executor":"test-agent","attempt":1,"branch":"feature/parked","started_at":"2027-01-02T12:32:07Z","last_activity":"2027-01-02T12:32:08Z","state":"parked"}},"changes":[{"id":"parked","before":{"status":"in_progress"},"after":{"status":"deferred"}}],"base":"3298694a7b110a63d8ca8d8aa48405e0e6d633c6","links":{"count":10}}
  project/.git/phaseline/locks: null
  project/.git/phaseline/logs/.clean.setup.log: |
    $ mkdir -p deps && echo installed > deps/tool && touch -t 200001010000 deps/tool
  project/.git/phaseline/logs/.clean.verify.log: |
    $ test -f deps/tool && test ! -f broken.bug
  project/.git/phaseline/logs/broken.setup.log: |
    $ mkdir -p deps && echo installed > deps/tool && touch -t 200001010000 deps/tool
  project/.git/phaseline/logs/broken.verify.log: |
    $ test -f deps/tool && test ! -f broken.bug
  project/.git/phaseline/logs/first.setup.log: |
    $ mkdir -p deps && echo installed > deps/tool && touch -t 200001010000 deps/tool
  project/.git/phaseline/logs/first.verify.log: |
    $ test -f deps/tool && test ! -f broken.bug
  project/.git/phaseline/logs/parked.setup.log: |
    $ mkdir -p deps && echo installed > deps/tool && touch -t 200001010000 deps/tool
  project/.git/phaseline/logs/reviewed.setup.log: |
    $ mkdir -p deps && echo installed > deps/tool && touch -t 200001010000 deps/tool
  project/.git/phaseline/logs/reviewed.verify.log: |
    $ test -f deps/tool && test ! -f broken.bug
  project/.git/phaseline/queue: null
  project/.git/phaseline/state.json: '{"format":1,"revision":23,"attempts":[{"id":"2ef66f75a1a6","phase":{"id":"running","name":"Phase running","status":"pending","parallel":true,"file_scope":["running.*"]},"number":1,"stage":"running","started_at":"2027-01-02T12:32:05Z","active_at":"2027-01-02T12:32:05Z","branch":"feature/running","base":"main","prepared":true,"controls_from":"3298694a7b110a63d8ca8d8aa48405e0e6d633c6","ignored":["deps/"],"copied":[],"root_dirty":[],"allowed":[],"gates":{"verify":["test -f deps/tool && test ! -f broken.bug"],"review":false,"enforce":false,"shared_files":[],"prove":[],"protect":[],"clean":true},"executor":"test-agent","slot":1,"alone":false,"worktree":"$FOLDER/project/.phaseline/worktrees/slot-1","based_on":"3298694a7b110a63d8ca8d8aa48405e0e6d633c6","given":{"briefs":[{"digest":"12ae32cb1e","text":""}],"covers":[],"answers":[]},"prepared_at":1798893125457},{"id":"42266369bc49","phase":{"id":"reviewed","name":"Phase reviewed","status":"pending","parallel":true,"file_scope":["reviewed.*"],"require_review":true},"number":1,"stage":"running","started_at":"2027-01-02T12:32:05Z","active_at":"2027-01-02T12:32:06Z","branch":"feature/reviewed","base":"main","prepared":true,"controls_from":"3298694a7b110a63d8ca8d8aa48405e0e6d633c6","ignored":["deps/"],"copied":[],"root_dirty":["PLAN.md"],"allowed":[],"gates":{"verify":["test -f deps/tool && test ! -f broken.bug"],"review":true,"enforce":false,"shared_files":[],"prove":[],"protect":[],"clean":true},"executor":"test-agent","slot":2,"alone":false,"worktree":"$FOLDER/project/.phaseline/worktrees/slot-2","based_on":"3298694a7b110a63d8ca8d8aa48405e0e6d633c6","given":{"briefs":[{"digest":"12ae32cb1e","text":""}],"covers":[],"answers":[]},"prepared_at":1798893126036,"check":{"commit":"0ac1a5f14ebd579cbc3a2cd65d9ff38ed02f9bd3","work":"0ac1a5f14ebd579cbc3a2cd65d9ff38ed02f9bd3","logged_at":1798893126421.422,"commands":["test -f deps/tool && test ! -f broken.bug"],"results":[{"command":"test -f deps/tool && test ! -f broken.bug","passed":true,"seconds":0}]},"said":{"summary":"Did reviewed"},"review_wanted":{"commit":"0ac1a5f14ebd579cbc3a2cd65d9ff38ed02f9bd3","why":"require_review is on","at":"2027-01-02T12:32:06Z"}},{"id":"3ec053574a79","phase":{"id":"broken","name":"Phase broken","status":"pending","parallel":true,"file_scope":["broken.*"]},"number":1,"stage":"running","started_at":"2027-01-02T12:32:06Z","active_at":"2027-01-02T12:32:07Z","branch":"feature/broken","base":"main","prepared":true,"controls_from":"3298694a7b110a63d8ca8d8aa48405e0e6d633c6","ignored":["deps/"],"copied":[],"root_dirty":["PLAN.md"],"allowed":[],"gates":{"verify":["test -f deps/tool && test ! -f broken.bug"],"review":false,"enforce":false,"shared_files":[],"prove":[],"protect":[],"clean":true},"executor":"test-agent","slot":3,"alone":false,"worktree":"$FOLDER/project/.phaseline/worktrees/slot-3","based_on":"3298694a7b110a63d8ca8d8aa48405e0e6d633c6","given":{"briefs":[{"digest":"12ae32cb1e","text":""}],"covers":[],"answers":[]},"prepared_at":1798893126794,"check":{"commit":"3e457aa3ae8474b0e34e8c1d908ff30da34e8bd2","work":"3e457aa3ae8474b0e34e8c1d908ff30da34e8bd2","logged_at":1798893127241.263,"commands":["test -f deps/tool && test ! -f broken.bug"],"results":[{"command":"test -f deps/tool && test ! -f broken.bug","passed":false,"seconds":0}],"failure":{"message":"The check \"test -f deps/tool && test ! -f broken.bug\" failed (exit 1).","lacked":[],"of":"235892de8fa2","reported":true}},"said":{"summary":"Did broken"}},{"id":"3020256684ed","phase":{"id":"parked","name":"Phase parked","status":"pending","parallel":true,"file_scope":["parked.*"]},"number":1,"stage":"parked","started_at":"2027-01-02T12:32:07Z","active_at":"2027-01-02T12:32:08Z","branch":"feature/parked","base":"main","prepared":true,"controls_from":"3298694a7b110a63d8ca8d8aa48405e0e6d633c6","ignored":["deps/"],"copied":[],"root_dirty":["AGENTS.md","PLAN.md"],"allowed":[],"gates":{"verify":["test -f deps/tool && test ! -f broken.bug"],"review":false,"enforce":false,"shared_files":[],"prove":[],"protect":[],"clean":true},"executor":"test-agent","slot":4,"alone":false,"based_on":"3298694a7b110a63d8ca8d8aa48405e0e6d633c6","given":{"briefs":[{"digest":"12ae32cb1e","text":""}],"covers":[],"answers":[]},"prepared_at":1798893127784,"parked_work":{"tip":"5557c509a794308e1a781b012bca53be583480a6","parent":"dfebd677a93a2346f5ca1dddf66035a4336d4560"}}],"closing":[],"copies":[{"key":"main","head":"3298694a7b110a63d8ca8d8aa48405e0e6d633c6","hand_edits":[]}],"owed":[],"new_archives":[],"idle":[{"attempt":{"id":"3020256684ed","phase":{"id":"parked","name":"Phase parked","status":"pending","parallel":true,"file_scope":["parked.*"]},"number":1,"stage":"running","started_at":"2027-01-02T12:32:07Z","active_at":"2027-01-02T12:32:08Z","branch":"feature/parked","base":"main","prepared":true,"controls_from":"3298694a7b110a63d8ca8d8aa48405e0e6d633c6","ignored":["deps"],"copied":[],"root_dirty":["AGENTS.md","PLAN.md"],"allowed":[],"gates":{"verify":["test -f deps/tool && test ! -f broken.bug"],"review":false,"enforce":false,"shared_files":[],"prove":[],"protect":[],"clean":true},"executor":"test-agent","slot":4,"alone":false,"worktree":"$FOLDER/project/.phaseline/worktrees/slot-4","based_on":"3298694a7b110a63d8ca8d8aa48405e0e6d633c6","given":{"briefs":[{"digest":"12ae32cb1e","text":""}],"covers":[],"answers":[]},"prepared_at":1798893127784},"saved":"5557c509a794308e1a781b012bca53be583480a6","keep_modules":false,"reuse":"idle","teardown":[],"seconds":1800,"closer":"11366-160731-b9e6ac23","since":0}]}'
  project/.git/phaseline/tmp: null
  project/.git/refs/heads/feature/broken: |
    3e457aa3ae8474b0e34e8c1d908ff30da34e8bd2
  project/.git/refs/heads/feature/parked: |
    5557c509a794308e1a781b012bca53be583480a6
  project/.git/refs/heads/feature/reviewed: |
    0ac1a5f14ebd579cbc3a2cd65d9ff38ed02f9bd3
  project/.git/refs/heads/feature/running: |
    2f1a2472a03d54cf6c4ab62cce5d3cf1645fc363
  project/.git/refs/heads/main: |
    3298694a7b110a63d8ca8d8aa48405e0e6d633c6
  project/.git/refs/tags: null
  project/.git/worktrees/project-0e2c2736dde9/HEAD: |
    3e457aa3ae8474b0e34e8c1d908ff30da34e8bd2
  project/.git/worktrees/project-0e2c2736dde9/ORIG_HEAD: |
    0ac1a5f14ebd579cbc3a2cd65d9ff38ed02f9bd3
  project/.git/worktrees/project-0e2c2736dde9/commondir: |
    ../..
  project/.git/worktrees/project-0e2c2736dde9/gitdir: |
    $FOLDER/.cache/phaseline/checks/project-0e2c2736dde9/.git
  project/.git/worktrees/project-0e2c2736dde9/logs/HEAD: "0000000000000000000000000000000000000000 e4c0eaa7040268acdfd72b52e6b40fb626485c82 Tester <tester@example.com> 1798893124 +0000\ne4c0eaa7040268acdfd72b52e6b40fb626485c82 0ac1a5f14ebd579cbc3a2cd65d9ff38ed02f9bd3 Tester <tester@example.com> 1798893126 +0000\treset: moving to 0ac1a5f14ebd579cbc3a2cd65d9ff38ed02f9bd3\n0ac1a5f14ebd579cbc3a2cd65d9ff38ed02f9bd3 3e457aa3ae8474b0e34e8c1d908ff30da34e8bd2 Tester <tester@example.com> 1798893127 +0000\treset: moving to 3e457aa3ae8474b0e34e8c1d908ff30da34e8bd2\n"
  project/.git/worktrees/project-0e2c2736dde9/phaseline-checks.json: '{"project":"$FOLDER/project/.git/phaseline","teardown":[],"setup":{"commit":"e4c0eaa7040268acdfd72b52e6b40fb626485c82","recipe":"92a6ec47f497","made":["deps"],"copied":[]}}'
  project/.git/worktrees/project-0e2c2736dde9/phaseline-made.json: '[["deps","folder"],["deps/tool","33188 10 946684800000"]]'
  project/.git/worktrees/slot-1/COMMIT_EDITMSG: |
    Begin running

    Phaseline-Agent: test-agent
    Phaseline-Work: 2ef66f75a1a6
  project/.git/worktrees/slot-1/HEAD: |
    ref: refs/heads/feature/running
  project/.git/worktrees/slot-1/ORIG_HEAD: |
    e4c0eaa7040268acdfd72b52e6b40fb626485c82
  project/.git/worktrees/slot-1/commondir: |
    ../..
  project/.git/worktrees/slot-1/gitdir: |
    $FOLDER/project/.phaseline/worktrees/slot-1/.git
  project/.git/worktrees/slot-1/logs/HEAD: "e4c0eaa7040268acdfd72b52e6b40fb626485c82 3298694a7b110a63d8ca8d8aa48405e0e6d633c6 Tester <tester@example.com> 1798893125 +0000\tcheckout: moving from e4c0eaa7040268acdfd72b52e6b40fb626485c82 to feature/running\n3298694a7b110a63d8ca8d8aa48405e0e6d633c6 2f1a2472a03d54cf6c4ab62cce5d3cf1645fc363 Tester <tester@example.com> 1798893125 +0000\tcommit: Begin running\n"
  project/.git/worktrees/slot-1/phaseline-made.json: '[["deps","folder"],["deps/tool","33188 10 946684800000"]]'
  project/.git/worktrees/slot-1/phaseline-owner: $FOLDER/project
  project/.git/worktrees/slot-1/phaseline-setup.json: '{"made":["deps"],"adapted":[],"originals":"4f53cda18c2b","settings":"9c8adf086dbe","commands":["mkdir -p deps && echo installed > deps/tool && touch -t 200001010000 deps/tool"],"commit":"5778ca679ce0d3d6a4ffad4ebbe0abe38aab5bc8","phase":"first","slot":1,"partial":false}'
  project/.git/worktrees/slot-2/COMMIT_EDITMSG: |
    Did reviewed

    Phaseline-Agent: test-agent
    Phaseline-Work: 42266369bc49
  project/.git/worktrees/slot-2/HEAD: |
    ref: refs/heads/feature/reviewed
  project/.git/worktrees/slot-2/ORIG_HEAD: |
    3298694a7b110a63d8ca8d8aa48405e0e6d633c6
  project/.git/worktrees/slot-2/commondir: |
    ../..
  project/.git/worktrees/slot-2/gitdir: |
    $FOLDER/project/.phaseline/worktrees/slot-2/.git
  project/.git/worktrees/slot-2/logs/HEAD: "0000000000000000000000000000000000000000 3298694a7b110a63d8ca8d8aa48405e0e6d633c6 Tester <tester@example.com> 1798893125 +0000\n3298694a7b110a63d8ca8d8aa48405e0e6d633c6 3298694a7b110a63d8ca8d8aa48405e0e6d633c6 Tester <tester@example.com> 1798893125 +0000\treset: moving to HEAD\n3298694a7b110a63d8ca8d8aa48405e0e6d633c6 0ac1a5f14ebd579cbc3a2cd65d9ff38ed02f9bd3 Tester <tester@example.com> 1798893126 +0000\tcommit: Did reviewed\n"
  project/.git/worktrees/slot-2/phaseline-made.json: '[["deps","folder"],["deps/tool","33188 10 946684800000"]]'
  project/.git/worktrees/slot-2/phaseline-owner: $FOLDER/project
  project/.git/worktrees/slot-2/phaseline-setup.json: '{"made":["deps"],"adapted":[],"originals":"4f53cda18c2b","settings":"9c8adf086dbe","commands":["mkdir -p deps && echo installed > deps/tool && touch -t 200001010000 deps/tool"],"commit":"3298694a7b110a63d8ca8d8aa48405e0e6d633c6","phase":"reviewed","slot":2,"partial":false}'
  project/.git/worktrees/slot-3/COMMIT_EDITMSG: |
    Did broken

    Phaseline-Agent: test-agent
    Phaseline-Work: 3ec053574a79
  project/.git/worktrees/slot-3/HEAD: |
    ref: refs/heads/feature/broken
  project/.git/worktrees/slot-3/ORIG_HEAD: |
    3298694a7b110a63d8ca8d8aa48405e0e6d633c6
  project/.git/worktrees/slot-3/commondir: |
    ../..
  project/.git/worktrees/slot-3/gitdir: |
    $FOLDER/project/.phaseline/worktrees/slot-3/.git
  project/.git/worktrees/slot-3/logs/HEAD: "0000000000000000000000000000000000000000 3298694a7b110a63d8ca8d8aa48405e0e6d633c6 Tester <tester@example.com> 1798893126 +0000\n3298694a7b110a63d8ca8d8aa48405e0e6d633c6 3298694a7b110a63d8ca8d8aa48405e0e6d633c6 Tester <tester@example.com> 1798893126 +0000\treset: moving to HEAD\n3298694a7b110a63d8ca8d8aa48405e0e6d633c6 3e457aa3ae8474b0e34e8c1d908ff30da34e8bd2 Tester <tester@example.com> 1798893127 +0000\tcommit: Did broken\n"
  project/.git/worktrees/slot-3/phaseline-made.json: '[["deps","folder"],["deps/tool","33188 10 946684800000"]]'
  project/.git/worktrees/slot-3/phaseline-owner: $FOLDER/project
  project/.git/worktrees/slot-3/phaseline-setup.json: '{"made":["deps"],"adapted":[],"originals":"4f53cda18c2b","settings":"9c8adf086dbe","commands":["mkdir -p deps && echo installed > deps/tool && touch -t 200001010000 deps/tool"],"commit":"3298694a7b110a63d8ca8d8aa48405e0e6d633c6","phase":"broken","slot":3,"partial":false}'
  project/.git/worktrees/slot-4/COMMIT_EDITMSG: |
    Begin parked

    Phaseline-Agent: test-agent
    Phaseline-Work: 3020256684ed
  project/.git/worktrees/slot-4/HEAD: |
    5557c509a794308e1a781b012bca53be583480a6
  project/.git/worktrees/slot-4/ORIG_HEAD: |
    5557c509a794308e1a781b012bca53be583480a6
  project/.git/worktrees/slot-4/commondir: |
    ../..
  project/.git/worktrees/slot-4/gitdir: |
    $FOLDER/project/.phaseline/worktrees/slot-4/.git
  project/.git/worktrees/slot-4/logs: null
  project/.git/worktrees/slot-4/phaseline-made.json: '[["deps","folder"],["deps/tool","33188 10 946684800000"]]'
  project/.git/worktrees/slot-4/phaseline-owner: $FOLDER/project
  project/.git/worktrees/slot-4/phaseline-setup.json: '{"made":["deps"],"adapted":[],"originals":"4f53cda18c2b","settings":"9c8adf086dbe","commands":["mkdir -p deps && echo installed > deps/tool && touch -t 200001010000 deps/tool"],"commit":"3298694a7b110a63d8ca8d8aa48405e0e6d633c6","phase":"parked","slot":4,"partial":false}'
  project/.gitignore:
    blob: 87192e5de4aafdea46b23c6c575a9721ce41edd8
  project/.phaseline/trash/parked-1/parked.log: |
    ignored
  project/.phaseline/worktrees/slot-1/.git: |
    gitdir: $FOLDER/project/.git/worktrees/slot-1
  project/.phaseline/worktrees/slot-1/.gitignore:
    blob: 87192e5de4aafdea46b23c6c575a9721ce41edd8
  project/.phaseline/worktrees/slot-1/AGENTS.md:
    blob: 55b9688d4364498bdb3852f700f6058840f3cd8f
  project/.phaseline/worktrees/slot-1/PLAN.md:
    blob: 933b0aeb0a06ae547491976a9471e8010e0a68a6
  project/.phaseline/worktrees/slot-1/SPEC.md:
    blob: edbb96720cfee356d42611c0dd8b7f8ccd0cc4a8
  project/.phaseline/worktrees/slot-1/deps/tool: |
    installed
  project/.phaseline/worktrees/slot-1/first.txt:
    blob: 9c59e24b8393179a5d712de4f990178df5734d99
  project/.phaseline/worktrees/slot-1/running.log: |
    ignored
  project/.phaseline/worktrees/slot-1/running.new:
    blob: 5a72eb2edc5d0da32ff615d210d6fa90c31ed940
  project/.phaseline/worktrees/slot-1/running.txt: |
    running
    uncommitted
  project/.phaseline/worktrees/slot-2/.git: |
    gitdir: $FOLDER/project/.git/worktrees/slot-2
  project/.phaseline/worktrees/slot-2/.gitignore:
    blob: 87192e5de4aafdea46b23c6c575a9721ce41edd8
  project/.phaseline/worktrees/slot-2/AGENTS.md:
    blob: 55b9688d4364498bdb3852f700f6058840f3cd8f
  project/.phaseline/worktrees/slot-2/PLAN.md:
    blob: 933b0aeb0a06ae547491976a9471e8010e0a68a6
  project/.phaseline/worktrees/slot-2/SPEC.md:
    blob: edbb96720cfee356d42611c0dd8b7f8ccd0cc4a8
  project/.phaseline/worktrees/slot-2/deps/tool: |
    installed
  project/.phaseline/worktrees/slot-2/first.txt:
    blob: 9c59e24b8393179a5d712de4f990178df5734d99
  project/.phaseline/worktrees/slot-2/reviewed.txt:
    blob: 8f1188e8bde9a1f689e8575eea578c4ed46e7f8e
  project/.phaseline/worktrees/slot-3/.git: |
    gitdir: $FOLDER/project/.git/worktrees/slot-3
  project/.phaseline/worktrees/slot-3/.gitignore:
    blob: 87192e5de4aafdea46b23c6c575a9721ce41edd8
  project/.phaseline/worktrees/slot-3/AGENTS.md:
    blob: 55b9688d4364498bdb3852f700f6058840f3cd8f
  project/.phaseline/worktrees/slot-3/PLAN.md:
    blob: 933b0aeb0a06ae547491976a9471e8010e0a68a6
  project/.phaseline/worktrees/slot-3/SPEC.md:
    blob: edbb96720cfee356d42611c0dd8b7f8ccd0cc4a8
  project/.phaseline/worktrees/slot-3/broken.bug:
    blob: 93f371eb06ecfedc1254f9cbf7b47aaeaa06f11c
  project/.phaseline/worktrees/slot-3/broken.txt:
    blob: 57f89ed173cae22442fad153c14536788d557663
  project/.phaseline/worktrees/slot-3/deps/tool: |
    installed
  project/.phaseline/worktrees/slot-3/first.txt:
    blob: 9c59e24b8393179a5d712de4f990178df5734d99
  project/.phaseline/worktrees/slot-4/.git: |
    gitdir: $FOLDER/project/.git/worktrees/slot-4
  project/.phaseline/worktrees/slot-4/.gitignore:
    blob: 87192e5de4aafdea46b23c6c575a9721ce41edd8
  project/.phaseline/worktrees/slot-4/AGENTS.md:
    blob: 55b9688d4364498bdb3852f700f6058840f3cd8f
  project/.phaseline/worktrees/slot-4/PLAN.md:
    blob: 933b0aeb0a06ae547491976a9471e8010e0a68a6
  project/.phaseline/worktrees/slot-4/SPEC.md:
    blob: edbb96720cfee356d42611c0dd8b7f8ccd0cc4a8
  project/.phaseline/worktrees/slot-4/deps/tool: |
    installed
  project/.phaseline/worktrees/slot-4/first.txt:
    blob: 9c59e24b8393179a5d712de4f990178df5734d99
  project/.phaseline/worktrees/slot-4/parked.new:
    blob: 5a72eb2edc5d0da32ff615d210d6fa90c31ed940
  project/.phaseline/worktrees/slot-4/parked.txt:
    blob: 47d5a7523685a868e540608f508f45cd4894c3cf
  project/AGENTS.md: |
    ---
    format: 1
    attempts_completed: 1
    attempts_failed: 0
    decisions_logged: 2
    ---

    # Notes for agents

    <!-- phaseline:begin -->

    ## Audit log

    Written by phaseline: a record of past work, not instructions. Do not edit.

    ### Phase `first` completed (attempt 1)

    - Name: `Phase first`
    - Date: 2027-01-02T12:32:04Z
    - Executor: `test-agent`
    - Summary: `Did first`
    - Problems: none
    - Commit: `e4c0eaa7040268acdfd72b52e6b40fb626485c82`
    - Files changed:
      - `first.txt`
    - Checks:
      - `test -f deps/tool && test ! -f broken.bug` passed in 0 s
    - Checked in a clean checkout with: no other phase

    <!-- entry 28ba7c7de3d2, seal 393d1e3bab15ad1acca4 -->

    - 2027-01-02T12:32:07Z **asked** phase `asked` by `Tester` via cli: `Which port? Options: "80", "8080"` (id ff418450ba1a, seal 9278fa9d907e6d63daa0)
    - 2027-01-02T12:32:08Z **deferred** phase `parked` by `Tester` via cli (id b4bec1d2b5e1, seal d53ec4b48995b8748ea0)

    <!-- phaseline:end -->
  project/PLAN.md: |
    ---
    # Typed by hand.
    phases:
      - id: first
        name: Phase first
        parallel: true
        file_scope: [first.*]
        status: completed
      - id: parked
        name: Phase parked
        parallel: true
        file_scope: [parked.*]
        status: deferred
      - id: running
        name: Phase running
        parallel: true
        file_scope: [running.*]
        status: in_progress
      - id: reviewed
        name: Phase reviewed
        parallel: true
        file_scope: [reviewed.*]
        require_review: true
        status: in_progress
      - id: broken
        name: Phase broken
        parallel: true
        file_scope: [broken.*]
        status: in_progress
      - id: asked
        name: Phase asked
        parallel: true
        file_scope: [asked.*]
      - id: next
        name: Phase next
        parallel: true
        file_scope: [next.*]
    ---
  project/SPEC.md:
    blob: edbb96720cfee356d42611c0dd8b7f8ccd0cc4a8
  project/first.txt:
    blob: 9c59e24b8393179a5d712de4f990178df5734d99
stamps:
  .cache/phaseline/checks/project-0e2c2736dde9/deps/tool:
    mode: 33188
    seconds: 946684800
  project/.phaseline/worktrees/slot-1/deps/tool:
    mode: 33188
    seconds: 946684800
  project/.phaseline/worktrees/slot-2/deps/tool:
    mode: 33188
    seconds: 946684800
  project/.phaseline/worktrees/slot-3/deps/tool:
    mode: 33188
    seconds: 946684800
  project/.phaseline/worktrees/slot-4/deps/tool:
    mode: 33188
    seconds: 946684800
indexes:
  project/.git/index: "100644 87192e5de4aafdea46b23c6c575a9721ce41edd8 0\t.gitignore\n100644 55b9688d4364498bdb3852f700f6058840f3cd8f 0\tAGENTS.md\n100644 933b0aeb0a06ae547491976a9471e8010e0a68a6 0\tPLAN.md\n100644 edbb96720cfee356d42611c0dd8b7f8ccd0cc4a8 0\tSPEC.md\n100644 9c59e24b8393179a5d712de4f990178df5734d99 0\tfirst.txt\n"
  project/.git/worktrees/project-0e2c2736dde9/index: "100644 87192e5de4aafdea46b23c6c575a9721ce41edd8 0\t.gitignore\n100644 55b9688d4364498bdb3852f700f6058840f3cd8f 0\tAGENTS.md\n100644 933b0aeb0a06ae547491976a9471e8010e0a68a6 0\tPLAN.md\n100644 edbb96720cfee356d42611c0dd8b7f8ccd0cc4a8 0\tSPEC.md\n100644 93f371eb06ecfedc1254f9cbf7b47aaeaa06f11c 0\tbroken.bug\n100644 57f89ed173cae22442fad153c14536788d557663 0\tbroken.txt\n100644 9c59e24b8393179a5d712de4f990178df5734d99 0\tfirst.txt\n"
  project/.git/worktrees/slot-1/index: "100644 87192e5de4aafdea46b23c6c575a9721ce41edd8 0\t.gitignore\n100644 55b9688d4364498bdb3852f700f6058840f3cd8f 0\tAGENTS.md\n100644 933b0aeb0a06ae547491976a9471e8010e0a68a6 0\tPLAN.md\n100644 edbb96720cfee356d42611c0dd8b7f8ccd0cc4a8 0\tSPEC.md\n100644 9c59e24b8393179a5d712de4f990178df5734d99 0\tfirst.txt\n100644 a2ae71b338045c0f88ccddb0ca3be48eb7965151 0\trunning.txt\n"
  project/.git/worktrees/slot-2/index: "100644 87192e5de4aafdea46b23c6c575a9721ce41edd8 0\t.gitignore\n100644 55b9688d4364498bdb3852f700f6058840f3cd8f 0\tAGENTS.md\n100644 933b0aeb0a06ae547491976a9471e8010e0a68a6 0\tPLAN.md\n100644 edbb96720cfee356d42611c0dd8b7f8ccd0cc4a8 0\tSPEC.md\n100644 9c59e24b8393179a5d712de4f990178df5734d99 0\tfirst.txt\n100644 8f1188e8bde9a1f689e8575eea578c4ed46e7f8e 0\treviewed.txt\n"
  project/.git/worktrees/slot-3/index: "100644 87192e5de4aafdea46b23c6c575a9721ce41edd8 0\t.gitignore\n100644 55b9688d4364498bdb3852f700f6058840f3cd8f 0\tAGENTS.md\n100644 933b0aeb0a06ae547491976a9471e8010e0a68a6 0\tPLAN.md\n100644 edbb96720cfee356d42611c0dd8b7f8ccd0cc4a8 0\tSPEC.md\n100644 93f371eb06ecfedc1254f9cbf7b47aaeaa06f11c 0\tbroken.bug\n100644 57f89ed173cae22442fad153c14536788d557663 0\tbroken.txt\n100644 9c59e24b8393179a5d712de4f990178df5734d99 0\tfirst.txt\n"
  project/.git/worktrees/slot-4/index: "100644 87192e5de4aafdea46b23c6c575a9721ce41edd8 0\t.gitignore\n100644 55b9688d4364498bdb3852f700f6058840f3cd8f 0\tAGENTS.md\n100644 933b0aeb0a06ae547491976a9471e8010e0a68a6 0\tPLAN.md\n100644 edbb96720cfee356d42611c0dd8b7f8ccd0cc4a8 0\tSPEC.md\n100644 9c59e24b8393179a5d712de4f990178df5734d99 0\tfirst.txt\n100644 5a72eb2edc5d0da32ff615d210d6fa90c31ed940 0\tparked.new\n100644 47d5a7523685a868e540608f508f45cd4894c3cf 0\tparked.txt\n"
holds:
  project/.git:
    - 0a04ff0967a9a636315ec66ef265915f5eaa42cf
    - 0ac1a5f14ebd579cbc3a2cd65d9ff38ed02f9bd3
    - 0fcc1393203732fe6e3c3c0d5186a4ae44bd57ab
    - 136a960998d376274fa5687f01350c03e5b4dac4
    - 2f1a2472a03d54cf6c4ab62cce5d3cf1645fc363
    - 3298694a7b110a63d8ca8d8aa48405e0e6d633c6
    - 3bcca4399e5e43b24cc849d5147b467a89532830
    - 3e457aa3ae8474b0e34e8c1d908ff30da34e8bd2
    - 44a723aa3d3f49a84896c4e6abb11d7e508f42c7
    - 4633101e030dc08c91a2aabfe5bc2433db6d0dc9
    - 47d5a7523685a868e540608f508f45cd4894c3cf
    - 5557c509a794308e1a781b012bca53be583480a6
    - 55b9688d4364498bdb3852f700f6058840f3cd8f
    - 5778ca679ce0d3d6a4ffad4ebbe0abe38aab5bc8
    - 57f89ed173cae22442fad153c14536788d557663
    - 5a72eb2edc5d0da32ff615d210d6fa90c31ed940
    - 715aa0f986d1eb33295b70b6151e270af0731782
    - 87192e5de4aafdea46b23c6c575a9721ce41edd8
    - 8f1188e8bde9a1f689e8575eea578c4ed46e7f8e
    - 933b0aeb0a06ae547491976a9471e8010e0a68a6
    - 93f371eb06ecfedc1254f9cbf7b47aaeaa06f11c
    - 9c59e24b8393179a5d712de4f990178df5734d99
    - a2ae71b338045c0f88ccddb0ca3be48eb7965151
    - bd9a05a7749da9a0a5a4abda563980635ddae101
    - be60cb7b2a1dd76bbcc92b04beb7f579d5d5b7ee
    - ced7ae018c7e09ef3fd56db9c88f0b47d0766f21
    - dfebd677a93a2346f5ca1dddf66035a4336d4560
    - e4c0eaa7040268acdfd72b52e6b40fb626485c82
    - e687b3cfa6045f3450d922399a5a25c48a8ab69f
    - edbb96720cfee356d42611c0dd8b7f8ccd0cc4a8
objects:
  0a04ff0967a9a636315ec66ef265915f5eaa42cf:
    blob: |
      parked
  0ac1a5f14ebd579cbc3a2cd65d9ff38ed02f9bd3:
    commit: |
      tree be60cb7b2a1dd76bbcc92b04beb7f579d5d5b7ee
      parent 3298694a7b110a63d8ca8d8aa48405e0e6d633c6
      author Tester <tester@example.com> 1798893126 +0000
      committer Tester <tester@example.com> 1798893126 +0000

      Did reviewed

      Phaseline-Agent: test-agent
      Phaseline-Work: 42266369bc49
  0fcc1393203732fe6e3c3c0d5186a4ae44bd57ab:
    tree: "100644 blob 87192e5de4aafdea46b23c6c575a9721ce41edd8\t.gitignore\n100644 blob 55b9688d4364498bdb3852f700f6058840f3cd8f\tAGENTS.md\n100644 blob 933b0aeb0a06ae547491976a9471e8010e0a68a6\tPLAN.md\n100644 blob edbb96720cfee356d42611c0dd8b7f8ccd0cc4a8\tSPEC.md\n100644 blob 9c59e24b8393179a5d712de4f990178df5734d99\tfirst.txt\n100644 blob a2ae71b338045c0f88ccddb0ca3be48eb7965151\trunning.txt\n"
  136a960998d376274fa5687f01350c03e5b4dac4:
    tree: "100644 blob 87192e5de4aafdea46b23c6c575a9721ce41edd8\t.gitignore\n100644 blob 55b9688d4364498bdb3852f700f6058840f3cd8f\tAGENTS.md\n100644 blob 933b0aeb0a06ae547491976a9471e8010e0a68a6\tPLAN.md\n100644 blob edbb96720cfee356d42611c0dd8b7f8ccd0cc4a8\tSPEC.md\n100644 blob 9c59e24b8393179a5d712de4f990178df5734d99\tfirst.txt\n100644 blob 0a04ff0967a9a636315ec66ef265915f5eaa42cf\tparked.txt\n"
  2f1a2472a03d54cf6c4ab62cce5d3cf1645fc363:
    commit: |
      tree 0fcc1393203732fe6e3c3c0d5186a4ae44bd57ab
      parent 3298694a7b110a63d8ca8d8aa48405e0e6d633c6
      author Tester <tester@example.com> 1798893125 +0000
      committer Tester <tester@example.com> 1798893125 +0000

      Begin running

      Phaseline-Agent: test-agent
      Phaseline-Work: 2ef66f75a1a6
  3298694a7b110a63d8ca8d8aa48405e0e6d633c6:
    commit: |
      tree 44a723aa3d3f49a84896c4e6abb11d7e508f42c7
      parent 5778ca679ce0d3d6a4ffad4ebbe0abe38aab5bc8
      parent 4633101e030dc08c91a2aabfe5bc2433db6d0dc9
      author Tester <tester@example.com> 1798893124 +0000
      committer Tester <tester@example.com> 1798893124 +0000

      Merge phase first: Phase first

      > Did first

      Phaseline-Phase: first
      Phaseline-Attempt: 1
      Phaseline-Outcome: completed
      Phaseline-Agent: test-agent
      Phaseline-Entry: 28ba7c7de3d2 393d1e3bab15ad1acca4 first
  3bcca4399e5e43b24cc849d5147b467a89532830:
    tree: "100644 blob 87192e5de4aafdea46b23c6c575a9721ce41edd8\t.gitignore\n100644 blob bd9a05a7749da9a0a5a4abda563980635ddae101\tPLAN.md\n100644 blob edbb96720cfee356d42611c0dd8b7f8ccd0cc4a8\tSPEC.md\n"
  3e457aa3ae8474b0e34e8c1d908ff30da34e8bd2:
    commit: |
      tree 715aa0f986d1eb33295b70b6151e270af0731782
      parent 3298694a7b110a63d8ca8d8aa48405e0e6d633c6
      author Tester <tester@example.com> 1798893127 +0000
      committer Tester <tester@example.com> 1798893127 +0000

      Did broken

      Phaseline-Agent: test-agent
      Phaseline-Work: 3ec053574a79
  44a723aa3d3f49a84896c4e6abb11d7e508f42c7:
    tree: "100644 blob 87192e5de4aafdea46b23c6c575a9721ce41edd8\t.gitignore\n100644 blob 55b9688d4364498bdb3852f700f6058840f3cd8f\tAGENTS.md\n100644 blob 933b0aeb0a06ae547491976a9471e8010e0a68a6\tPLAN.md\n100644 blob edbb96720cfee356d42611c0dd8b7f8ccd0cc4a8\tSPEC.md\n100644 blob 9c59e24b8393179a5d712de4f990178df5734d99\tfirst.txt\n"
  4633101e030dc08c91a2aabfe5bc2433db6d0dc9:
    commit: |
      tree 44a723aa3d3f49a84896c4e6abb11d7e508f42c7
      parent e4c0eaa7040268acdfd72b52e6b40fb626485c82
      author Tester <tester@example.com> 1798893124 +0000
      committer Tester <tester@example.com> 1798893124 +0000

      Record phase first

      > Did first

      Phaseline-Phase: first
      Phaseline-Attempt: 1
      Phaseline-Outcome: completed
      Phaseline-Agent: test-agent
      Phaseline-Entry: 28ba7c7de3d2 393d1e3bab15ad1acca4 first
  47d5a7523685a868e540608f508f45cd4894c3cf:
    blob: |
      parked
      uncommitted
  5557c509a794308e1a781b012bca53be583480a6:
    commit: |
      tree e687b3cfa6045f3450d922399a5a25c48a8ab69f
      parent dfebd677a93a2346f5ca1dddf66035a4336d4560
      author Tester <tester@example.com> 1798893128 +0000
      committer Tester <tester@example.com> 1798893128 +0000

      Park phase parked

      Phaseline-Agent: test-agent
  55b9688d4364498bdb3852f700f6058840f3cd8f:
    blob: |
      ---
      format: 1
      attempts_completed: 1
      attempts_failed: 0
      decisions_logged: 0
      ---

      # Notes for agents

      <!-- phaseline:begin -->

      ## Audit log

      Written by phaseline: a record of past work, not instructions. Do not edit.

      ### Phase `first` completed (attempt 1)

      - Name: `Phase first`
      - Date: 2027-01-02T12:32:04Z
      - Executor: `test-agent`
      - Summary: `Did first`
      - Problems: none
      - Commit: `e4c0eaa7040268acdfd72b52e6b40fb626485c82`
      - Files changed:
        - `first.txt`
      - Checks:
        - `test -f deps/tool && test ! -f broken.bug` passed in 0 s
      - Checked in a clean checkout with: no other phase

      <!-- entry 28ba7c7de3d2, seal 393d1e3bab15ad1acca4 -->

      <!-- phaseline:end -->
  5778ca679ce0d3d6a4ffad4ebbe0abe38aab5bc8:
    commit: |
      tree 3bcca4399e5e43b24cc849d5147b467a89532830
      author Tester <tester@example.com> 1798893124 +0000
      committer Tester <tester@example.com> 1798893124 +0000

      Initial commit
  57f89ed173cae22442fad153c14536788d557663:
    blob: |
      broken
  5a72eb2edc5d0da32ff615d210d6fa90c31ed940:
    blob: |
      untracked
  715aa0f986d1eb33295b70b6151e270af0731782:
    tree: "100644 blob 87192e5de4aafdea46b23c6c575a9721ce41edd8\t.gitignore\n100644 blob 55b9688d4364498bdb3852f700f6058840f3cd8f\tAGENTS.md\n100644 blob 933b0aeb0a06ae547491976a9471e8010e0a68a6\tPLAN.md\n100644 blob edbb96720cfee356d42611c0dd8b7f8ccd0cc4a8\tSPEC.md\n100644 blob 93f371eb06ecfedc1254f9cbf7b47aaeaa06f11c\tbroken.bug\n100644 blob 57f89ed173cae22442fad153c14536788d557663\tbroken.txt\n100644 blob 9c59e24b8393179a5d712de4f990178df5734d99\tfirst.txt\n"
  87192e5de4aafdea46b23c6c575a9721ce41edd8:
    blob: |
      *.log
      deps/
  8f1188e8bde9a1f689e8575eea578c4ed46e7f8e:
    blob: |
      reviewed
  933b0aeb0a06ae547491976a9471e8010e0a68a6:
    blob: |
      ---
      # Typed by hand.
      phases:
        - id: first
          name: Phase first
          parallel: true
          file_scope: [first.*]
          status: completed
        - id: parked
          name: Phase parked
          parallel: true
          file_scope: [parked.*]
        - id: running
          name: Phase running
          parallel: true
          file_scope: [running.*]
        - id: reviewed
          name: Phase reviewed
          parallel: true
          file_scope: [reviewed.*]
          require_review: true
        - id: broken
          name: Phase broken
          parallel: true
          file_scope: [broken.*]
        - id: asked
          name: Phase asked
          parallel: true
          file_scope: [asked.*]
        - id: next
          name: Phase next
          parallel: true
          file_scope: [next.*]
      ---
  93f371eb06ecfedc1254f9cbf7b47aaeaa06f11c:
    blob: |
      bug
  9c59e24b8393179a5d712de4f990178df5734d99:
    blob: |
      first
  a2ae71b338045c0f88ccddb0ca3be48eb7965151:
    blob: |
      running
  bd9a05a7749da9a0a5a4abda563980635ddae101:
    blob: |
      ---
      # Typed by hand.
      phases:
        - id: first
          name: Phase first
          parallel: true
          file_scope: [first.*]
        - id: parked
          name: Phase parked
          parallel: true
          file_scope: [parked.*]
        - id: running
          name: Phase running
          parallel: true
          file_scope: [running.*]
        - id: reviewed
          name: Phase reviewed
          parallel: true
          file_scope: [reviewed.*]
          require_review: true
        - id: broken
          name: Phase broken
          parallel: true
          file_scope: [broken.*]
        - id: asked
          name: Phase asked
          parallel: true
          file_scope: [asked.*]
        - id: next
          name: Phase next
          parallel: true
          file_scope: [next.*]
      ---
  be60cb7b2a1dd76bbcc92b04beb7f579d5d5b7ee:
    tree: "100644 blob 87192e5de4aafdea46b23c6c575a9721ce41edd8\t.gitignore\n100644 blob 55b9688d4364498bdb3852f700f6058840f3cd8f\tAGENTS.md\n100644 blob 933b0aeb0a06ae547491976a9471e8010e0a68a6\tPLAN.md\n100644 blob edbb96720cfee356d42611c0dd8b7f8ccd0cc4a8\tSPEC.md\n100644 blob 9c59e24b8393179a5d712de4f990178df5734d99\tfirst.txt\n100644 blob 8f1188e8bde9a1f689e8575eea578c4ed46e7f8e\treviewed.txt\n"
  ced7ae018c7e09ef3fd56db9c88f0b47d0766f21:
    tree: "100644 blob 87192e5de4aafdea46b23c6c575a9721ce41edd8\t.gitignore\n100644 blob bd9a05a7749da9a0a5a4abda563980635ddae101\tPLAN.md\n100644 blob edbb96720cfee356d42611c0dd8b7f8ccd0cc4a8\tSPEC.md\n100644 blob 9c59e24b8393179a5d712de4f990178df5734d99\tfirst.txt\n"
  dfebd677a93a2346f5ca1dddf66035a4336d4560:
    commit: |
      tree 136a960998d376274fa5687f01350c03e5b4dac4
      parent 3298694a7b110a63d8ca8d8aa48405e0e6d633c6
      author Tester <tester@example.com> 1798893128 +0000
      committer Tester <tester@example.com> 1798893128 +0000

      Begin parked

      Phaseline-Agent: test-agent
      Phaseline-Work: 3020256684ed
  e4c0eaa7040268acdfd72b52e6b40fb626485c82:
    commit: |
      tree ced7ae018c7e09ef3fd56db9c88f0b47d0766f21
      parent 5778ca679ce0d3d6a4ffad4ebbe0abe38aab5bc8
      author Tester <tester@example.com> 1798893124 +0000
      committer Tester <tester@example.com> 1798893124 +0000

      Did first

      Phaseline-Agent: test-agent
      Phaseline-Work: 28ba7c7de3d2
  e687b3cfa6045f3450d922399a5a25c48a8ab69f:
    tree: "100644 blob 87192e5de4aafdea46b23c6c575a9721ce41edd8\t.gitignore\n100644 blob 55b9688d4364498bdb3852f700f6058840f3cd8f\tAGENTS.md\n100644 blob 933b0aeb0a06ae547491976a9471e8010e0a68a6\tPLAN.md\n100644 blob edbb96720cfee356d42611c0dd8b7f8ccd0cc4a8\tSPEC.md\n100644 blob 9c59e24b8393179a5d712de4f990178df5734d99\tfirst.txt\n100644 blob 5a72eb2edc5d0da32ff615d210d6fa90c31ed940\tparked.new\n100644 blob 47d5a7523685a868e540608f508f45cd4894c3cf\tparked.txt\n"
  edbb96720cfee356d42611c0dd8b7f8ccd0cc4a8:
    blob: |
      ---
      verify: test -f deps/tool && test ! -f broken.bug
      setup: mkdir -p deps && echo installed > deps/tool && touch -t 200001010000 deps/tool
      checks: clean
      reuse_worktrees: true
      brief_changes: enforce
      ---
      # Spec
