files:
  project/.git/COMMIT_EDITMSG: |
    Initial commit
  project/.git/HEAD: |
    ref: refs/heads/main
  project/.git/ORIG_HEAD: |
    827db688570d71d4e2eefb03679c20efc0e64475
  project/.git/config: "[core]\n\trepositoryformatversion = 0\n\tfilemode = true\n\tbare = false\n\tlogallrefupdates = true\n"
  project/.git/info/exclude: |
    /.phaseline/*
    !/.phaseline/audit/
  project/.git/logs/HEAD: "0000000000000000000000000000000000000000 827db688570d71d4e2eefb03679c20efc0e64475 Tester <tester@example.com> 1798214023 +0000\tcommit (initial): Initial commit\n827db688570d71d4e2eefb03679c20efc0e64475 1759cd26b5d8d527ef6e686b7c11d14743b5d4d6 Tester <tester@example.com> 1798214031 +0000\tmerge 1759cd26b5d8d527ef6e686b7c11d14743b5d4d6: Fast-forward\n"
  project/.git/logs/refs/heads/feature/landing: "0000000000000000000000000000000000000000 827db688570d71d4e2eefb03679c20efc0e64475 Tester <tester@example.com> 1798214025 +0000\tbranch: Created from 827db688570d71d4e2eefb03679c20efc0e64475\n827db688570d71d4e2eefb03679c20efc0e64475 55c20b72f008171b3a8b0b1d93af4052c69d2c0c Tester <tester@example.com> 1798214027 +0000\tcommit: Begin landing\n55c20b72f008171b3a8b0b1d93af4052c69d2c0c bd865ce41f42e19ebd780e1edddc356e57bcb656 Tester <tester@example.com> 1798214030 +0000\tcommit: Did landing\n"
  project/.git/logs/refs/heads/main: "0000000000000000000000000000000000000000 827db688570d71d4e2eefb03679c20efc0e64475 Tester <tester@example.com> 1798214023 +0000\tcommit (initial): Initial commit\n827db688570d71d4e2eefb03679c20efc0e64475 1759cd26b5d8d527ef6e686b7c11d14743b5d4d6 Tester <tester@example.com> 1798214031 +0000\tmerge 1759cd26b5d8d527ef6e686b7c11d14743b5d4d6: Fast-forward\n"
  project/.git/phaseline/.PLAN.md.22244-195749-b9e6ac23.draft:
    blob: d60074cfc902ab4e7b6f3c92618a5e819b961d36
  project/.git/phaseline/good/main/PLAN.md: |
    ---
    # Typed by hand.
    phases:
      - id: landing
        name: Phase landing
        parallel: true
        file_scope: [landing.*]
        status: in_progress
      - id: next
        name: Phase next
    ---
  project/.git/phaseline/good/main/SPEC.md:
    blob: c61e76963e213d8b55d4b93c0543754fbc40d55c
  project/.git/phaseline/guarded/landing: bd865ce41f42e19ebd780e1edddc356e57bcb656
  project/.git/phaseline/history/251a88dfb877.jsonl: |
    {"type":"meta","sessionId":"251a88dfb877","created":"2026-12-25T15:53:45.218Z","model":null,"generator":"phaseline"}
    {"type":"user","turnId":"5ffd77a1e977","parentTurnId":null,"timestamp":"2026-12-25T15:53:45.218Z","content":"start_phase landing"}
    {"type":"assistant","turnId":"5ffd77a1e977","parentTurnId":null,"timestamp":"2026-12-25T15:53:45.218Z","toolCalls":[{"name":"start_phase","arguments":{"phase_id":"landing","executor_name":"test-agent"}}]}
    {"type":"tool_result","turnId":"5ffd77a1e977","parentTurnId":null,"timestamp":"2026-12-25T15:53:45.218Z","label":"start_phase landing","result":{"phase_id":"landing","name":"Phase landing","status":"in_progress","branch":"feature/landing","workspace":"$FOLDER/project/.phaseline/worktrees/landing","attempt":1,"brief":"","previous_attempts":[],"file_scope":["landing.*"],"verify":["git --version"],"slot":1,"next":"Work in workspace. Call commit_phase as you go, then complete_phase or fail_phase."},"changes":[{"id":"landing","before":{"status":"pending"},"after":{"status":"in_progress"}}],"base":"827db688570d71d4e2eefb03679c20efc0e64475","links":{"count":1}}
    {"type":"user","turnId":"ed7c2f277739","parentTurnId":"5ffd77a1e977","timestamp":"2026-12-25T15:53:47.735Z","content":"commit_phase landing"}
    {"type":"assistant","turnId":"ed7c2f277739","parentTurnId":"5ffd77a1e977","timestamp":"2026-12-25T15:53:47.735Z","toolCalls":[{"name":"commit_phase","arguments":{"phase_id":"landing","commit_message":"Begin landing"}}]}
    {"type":"tool_result","turnId":"ed7c2f277739","parentTurnId":"5ffd77a1e977","timestamp":"2026-12-25T15:53:47.735Z","label":"commit_phase landing","result":{"phase_id":"landing","committed":true,"commit":"55c20b72f008171b3a8b0b1d93af4052c69d2c0c","files":["landing.txt"]},"changes":[],"base":"827db688570d71d4e2eefb03679c20efc0e64475","links":{"count":2}}
  project/.git/phaseline/history/current-session: |
    251a88dfb877
  project/.git/phaseline/intent.json: '{"format":1,"label":"complete_phase landing","key":"main","steps":[{"do":"advance","branch":"main","from":"827db688570d71d4e2eefb03679c20efc0e64475","to":"1759cd26b5d8d527ef6e686b7c11d14743b5d4d6","controls":["PLAN.md","SPEC.md","AGENTS.md"]}],"changes":[{"edits":[{"op":"set","id":"landing","fields":{"status":"completed"}}]},{"records":[{"type":"attempt","id":"50ecdd0c2b06","date":"2026-12-25T15:53:50Z","phase":"landing","name":"Phase landing","attempt":1,"outcome":"completed","executor":"test-agent","summary":"Did landing","commit":"bd865ce41f42e19ebd780e1edddc356e57bcb656","files":["landing.new","landing.txt"],"checks":[{"command":"git --version","passed":true,"seconds":0.1}],"approvals":[]}]}],"state":{"format":1,"revision":4,"attempts":[],"closing":[{"attempt":{"id":"50ecdd0c2b06","phase":{"id":"landing","name":"Phase landing","status":"pending","parallel":true,"file_scope":["landing.*"]},"number":1,"stage":"running","started_at":"2026-12-25T15:53:44Z","active_at":"2026-12-25T15:53:50Z","branch":"feature/landing","base":"main","prepared":true,"controls_from":"827db688570d71d4e2eefb03679c20efc0e64475","ignored":[],"copied":[],"root_dirty":[],"allowed":[],"gates":{"verify":["git --version"],"review":false,"enforce":false,"shared_files":[]},"executor":"test-agent","slot":1,"alone":false,"worktree":"$FOLDER/project/.phaseline/worktrees/landing","check":{"commit":"bd865ce41f42e19ebd780e1edddc356e57bcb656","commands":["git --version"],"results":[{"command":"git --version","passed":true,"seconds":0.1}]}},"saved":"bd865ce41f42e19ebd780e1edddc356e57bcb656","drop_tip":"bd865ce41f42e19ebd780e1edddc356e57bcb656","keep_modules":false,"teardown":[],"seconds":1800,"closer":"22244-195749-b9e6ac23","since":1798214031338}],"copies":[{"key":"main","head":"827db688570d71d4e2eefb03679c20efc0e64475","hand_edits":[]}],"owed":[],"new_archives":[]},"notes":{"finished/landing.json":"{\"attempt\":1,\"reply\":{\"phase_id\":\"landing\",\"status\":\"completed\",\"merge_commit\":\"1759cd26b5d8d527ef6e686b7c11d14743b5d4d6\",\"files_changed\":2}}"},"turn":{"dir":"$FOLDER/project/.git/phaseline/history","pending":{"session":"251a88dfb877","turnId":"fb488dca3517","parentTurnId":"ed7c2f277739","parentOffset":1502,"timestamp":"2026-12-25T15:53:51.375Z","offset":1857,"input":{"tool":"complete_phase","changes":[{"id":"landing","before":{"status":"in_progress"},"after":{"status":"completed"}}],"base":"1759cd26b5d8d527ef6e686b7c11d14743b5d4d6","landed":{"phase":"landing","commit":"1759cd26b5d8d527ef6e686b7c11d14743b5d4d6"},"args":{"phase_id":"landing","summary":"Did landing"},"result":{"phase_id":"landing","status":"completed","merge_commit":"1759cd26b5d8d527ef6e686b7c11d14743b5d4d6","files_changed":2,"available":["next"]},"label":"complete_phase landing"}}}}'
  project/.git/phaseline/landing-slot/22244-195749-b9e6ac23: null
  project/.git/phaseline/lock/22244-195749-b9e6ac23: null
  project/.git/phaseline/locks/landing.workspace/22244-195749-b9e6ac23: null
  project/.git/phaseline/locks/token.22244-195749-b9e6ac23.1/22244-195749-b9e6ac23: null
  project/.git/phaseline/logs/landing.verify.log: |
    $ git --version
    git version 2.39.5
  project/.git/phaseline/state.json: '{"format":1,"revision":4,"attempts":[{"id":"50ecdd0c2b06","phase":{"id":"landing","name":"Phase landing","status":"pending","parallel":true,"file_scope":["landing.*"]},"number":1,"stage":"running","started_at":"2026-12-25T15:53:44Z","active_at":"2026-12-25T15:53:50Z","branch":"feature/landing","base":"main","prepared":true,"controls_from":"827db688570d71d4e2eefb03679c20efc0e64475","ignored":[],"copied":[],"root_dirty":[],"allowed":[],"gates":{"verify":["git --version"],"review":false,"enforce":false,"shared_files":[]},"executor":"test-agent","slot":1,"alone":false,"worktree":"$FOLDER/project/.phaseline/worktrees/landing","check":{"commit":"bd865ce41f42e19ebd780e1edddc356e57bcb656","commands":["git --version"],"results":[{"command":"git --version","passed":true,"seconds":0.1}]}}],"closing":[],"copies":[{"key":"main","head":"827db688570d71d4e2eefb03679c20efc0e64475","hand_edits":[]}],"owed":[],"new_archives":[]}'
  project/.git/phaseline/tmp: null
  project/.git/refs/heads/feature/landing: |
    bd865ce41f42e19ebd780e1edddc356e57bcb656
  project/.git/refs/heads/main: |
    1759cd26b5d8d527ef6e686b7c11d14743b5d4d6
  project/.git/refs/tags: null
  project/.git/worktrees/landing/COMMIT_EDITMSG: |
    Did landing
  project/.git/worktrees/landing/HEAD: |
    ref: refs/heads/feature/landing
  project/.git/worktrees/landing/ORIG_HEAD: |
    827db688570d71d4e2eefb03679c20efc0e64475
  project/.git/worktrees/landing/commondir: |
    ../..
  project/.git/worktrees/landing/gitdir: |
    $FOLDER/project/.phaseline/worktrees/landing/.git
  project/.git/worktrees/landing/logs/HEAD: "0000000000000000000000000000000000000000 827db688570d71d4e2eefb03679c20efc0e64475 Tester <tester@example.com> 1798214025 +0000\n827db688570d71d4e2eefb03679c20efc0e64475 827db688570d71d4e2eefb03679c20efc0e64475 Tester <tester@example.com> 1798214025 +0000\treset: moving to HEAD\n827db688570d71d4e2eefb03679c20efc0e64475 55c20b72f008171b3a8b0b1d93af4052c69d2c0c Tester <tester@example.com> 1798214027 +0000\tcommit: Begin landing\n55c20b72f008171b3a8b0b1d93af4052c69d2c0c bd865ce41f42e19ebd780e1edddc356e57bcb656 Tester <tester@example.com> 1798214030 +0000\tcommit: Did landing\n"
  project/.git/worktrees/landing/phaseline-owner: $FOLDER/project
  project/.gitignore:
    blob: 397b4a7624e35fa60563a9c03b1213d93f7b6546
  project/.phaseline/worktrees/landing/.git: |
    gitdir: $FOLDER/project/.git/worktrees/landing
  project/.phaseline/worktrees/landing/.gitignore:
    blob: 397b4a7624e35fa60563a9c03b1213d93f7b6546
  project/.phaseline/worktrees/landing/PLAN.md:
    blob: a1626bb18236a37722bad8f246592c8f8d4f2272
  project/.phaseline/worktrees/landing/SPEC.md:
    blob: c61e76963e213d8b55d4b93c0543754fbc40d55c
  project/.phaseline/worktrees/landing/landing.log: |
    ignored
  project/.phaseline/worktrees/landing/landing.new:
    blob: 5a72eb2edc5d0da32ff615d210d6fa90c31ed940
  project/.phaseline/worktrees/landing/landing.txt:
    blob: 07343d53d8ceb919f7397853409f0aa095e9db1a
  project/PLAN.md: |
    ---
    # Typed by hand.
    phases:
      - id: landing
        name: Phase landing
        parallel: true
        file_scope: [landing.*]
        status: in_progress
      - id: next
        name: Phase next
    ---
  project/SPEC.md:
    blob: c61e76963e213d8b55d4b93c0543754fbc40d55c
  project/landing.new:
    blob: 5a72eb2edc5d0da32ff615d210d6fa90c31ed940
  project/landing.txt:
    blob: 07343d53d8ceb919f7397853409f0aa095e9db1a
indexes:
  project/.git/index: "100644 397b4a7624e35fa60563a9c03b1213d93f7b6546 0\t.gitignore\n100644 3244cab759b8aa5c0d39b826c99e74206cf8880c 0\tAGENTS.md\n100644 d60074cfc902ab4e7b6f3c92618a5e819b961d36 0\tPLAN.md\n100644 c61e76963e213d8b55d4b93c0543754fbc40d55c 0\tSPEC.md\n100644 5a72eb2edc5d0da32ff615d210d6fa90c31ed940 0\tlanding.new\n100644 07343d53d8ceb919f7397853409f0aa095e9db1a 0\tlanding.txt\n"
  project/.git/worktrees/landing/index: "100644 397b4a7624e35fa60563a9c03b1213d93f7b6546 0\t.gitignore\n100644 a1626bb18236a37722bad8f246592c8f8d4f2272 0\tPLAN.md\n100644 c61e76963e213d8b55d4b93c0543754fbc40d55c 0\tSPEC.md\n100644 5a72eb2edc5d0da32ff615d210d6fa90c31ed940 0\tlanding.new\n100644 07343d53d8ceb919f7397853409f0aa095e9db1a 0\tlanding.txt\n"
holds:
  project/.git:
    - 07343d53d8ceb919f7397853409f0aa095e9db1a
    - 1759cd26b5d8d527ef6e686b7c11d14743b5d4d6
    - 2ff99384289d233c490f3935ef6f95a976f24c8c
    - 3244cab759b8aa5c0d39b826c99e74206cf8880c
    - 397b4a7624e35fa60563a9c03b1213d93f7b6546
    - 50ee57abdf094825fa4c3852ada3747bd9fb11f8
    - 55c20b72f008171b3a8b0b1d93af4052c69d2c0c
    - 5a72eb2edc5d0da32ff615d210d6fa90c31ed940
    - 827db688570d71d4e2eefb03679c20efc0e64475
    - 92bf5adfaf7ffc8e783f0028f7ed55ad46341de7
    - 9a4247aeb95316b44c1a32442729aa0b6b0875aa
    - 9cdee14920a54a8c9059d91e096f3a98b8adbfe7
    - a1626bb18236a37722bad8f246592c8f8d4f2272
    - bd865ce41f42e19ebd780e1edddc356e57bcb656
    - c61e76963e213d8b55d4b93c0543754fbc40d55c
    - d60074cfc902ab4e7b6f3c92618a5e819b961d36
objects:
  07343d53d8ceb919f7397853409f0aa095e9db1a:
    blob: |
      landing
      uncommitted
  1759cd26b5d8d527ef6e686b7c11d14743b5d4d6:
    commit: |
      tree 9cdee14920a54a8c9059d91e096f3a98b8adbfe7
      parent 827db688570d71d4e2eefb03679c20efc0e64475
      parent bd865ce41f42e19ebd780e1edddc356e57bcb656
      author Tester <tester@example.com> 1798214031 +0000
      committer Tester <tester@example.com> 1798214031 +0000

      Merge phase landing: Phase landing

      > Did landing

      Phaseline-Phase: landing
      Phaseline-Attempt: 1
      Phaseline-Outcome: completed
      Phaseline-Entry: 50ecdd0c2b06 dfb961c681ded4a5683b landing
  2ff99384289d233c490f3935ef6f95a976f24c8c:
    tree: "100644 blob 397b4a7624e35fa60563a9c03b1213d93f7b6546\t.gitignore\n100644 blob a1626bb18236a37722bad8f246592c8f8d4f2272\tPLAN.md\n100644 blob c61e76963e213d8b55d4b93c0543754fbc40d55c\tSPEC.md\n100644 blob 5a72eb2edc5d0da32ff615d210d6fa90c31ed940\tlanding.new\n100644 blob 07343d53d8ceb919f7397853409f0aa095e9db1a\tlanding.txt\n"
  3244cab759b8aa5c0d39b826c99e74206cf8880c:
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

      ### Phase `landing` completed (attempt 1)

      - Name: `Phase landing`
      - Date: 2026-12-25T15:53:50Z
      - Executor: `test-agent`
      - Summary: `Did landing`
      - Problems: none
      - Commit: `bd865ce41f42e19ebd780e1edddc356e57bcb656`
      - Files changed:
        - `landing.new`
        - `landing.txt`
      - Checks:
        - `git --version` passed in 0.1 s

      <!-- entry 50ecdd0c2b06 -->

      <!-- phaseline:end -->
  397b4a7624e35fa60563a9c03b1213d93f7b6546:
    blob: |
      *.log
  50ee57abdf094825fa4c3852ada3747bd9fb11f8:
    tree: "100644 blob 397b4a7624e35fa60563a9c03b1213d93f7b6546\t.gitignore\n100644 blob a1626bb18236a37722bad8f246592c8f8d4f2272\tPLAN.md\n100644 blob c61e76963e213d8b55d4b93c0543754fbc40d55c\tSPEC.md\n"
  55c20b72f008171b3a8b0b1d93af4052c69d2c0c:
    commit: |
      tree 9a4247aeb95316b44c1a32442729aa0b6b0875aa
      parent 827db688570d71d4e2eefb03679c20efc0e64475
      author Tester <tester@example.com> 1798214027 +0000
      committer Tester <tester@example.com> 1798214027 +0000

      Begin landing
  5a72eb2edc5d0da32ff615d210d6fa90c31ed940:
    blob: |
      untracked
  827db688570d71d4e2eefb03679c20efc0e64475:
    commit: |
      tree 50ee57abdf094825fa4c3852ada3747bd9fb11f8
      author Tester <tester@example.com> 1798214023 +0000
      committer Tester <tester@example.com> 1798214023 +0000

      Initial commit
  92bf5adfaf7ffc8e783f0028f7ed55ad46341de7:
    blob: |
      landing
  9a4247aeb95316b44c1a32442729aa0b6b0875aa:
    tree: "100644 blob 397b4a7624e35fa60563a9c03b1213d93f7b6546\t.gitignore\n100644 blob a1626bb18236a37722bad8f246592c8f8d4f2272\tPLAN.md\n100644 blob c61e76963e213d8b55d4b93c0543754fbc40d55c\tSPEC.md\n100644 blob 92bf5adfaf7ffc8e783f0028f7ed55ad46341de7\tlanding.txt\n"
  9cdee14920a54a8c9059d91e096f3a98b8adbfe7:
    tree: "100644 blob 397b4a7624e35fa60563a9c03b1213d93f7b6546\t.gitignore\n100644 blob 3244cab759b8aa5c0d39b826c99e74206cf8880c\tAGENTS.md\n100644 blob d60074cfc902ab4e7b6f3c92618a5e819b961d36\tPLAN.md\n100644 blob c61e76963e213d8b55d4b93c0543754fbc40d55c\tSPEC.md\n100644 blob 5a72eb2edc5d0da32ff615d210d6fa90c31ed940\tlanding.new\n100644 blob 07343d53d8ceb919f7397853409f0aa095e9db1a\tlanding.txt\n"
  a1626bb18236a37722bad8f246592c8f8d4f2272:
    blob: |
      ---
      # Typed by hand.
      phases:
        - id: landing
          name: Phase landing
          parallel: true
          file_scope: [landing.*]
        - id: next
          name: Phase next
      ---
  bd865ce41f42e19ebd780e1edddc356e57bcb656:
    commit: |
      tree 2ff99384289d233c490f3935ef6f95a976f24c8c
      parent 55c20b72f008171b3a8b0b1d93af4052c69d2c0c
      author Tester <tester@example.com> 1798214030 +0000
      committer Tester <tester@example.com> 1798214030 +0000

      Did landing
  c61e76963e213d8b55d4b93c0543754fbc40d55c:
    blob: |
      ---
      verify: git --version
      ---
      # Spec
  d60074cfc902ab4e7b6f3c92618a5e819b961d36:
    blob: |
      ---
      # Typed by hand.
      phases:
        - id: landing
          name: Phase landing
          parallel: true
          file_scope: [landing.*]
          status: completed
        - id: next
          name: Phase next
      ---
