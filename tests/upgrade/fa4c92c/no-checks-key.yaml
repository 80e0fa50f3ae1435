files:
  project/.git/COMMIT_EDITMSG: |
    Did rooted

    Phaseline-Agent: test-agent
    Phaseline-Work: de31099a2794
  project/.git/HEAD: |
    ref: refs/heads/feature/rooted
  project/.git/config: "[core]\n\trepositoryformatversion = 0\n\tfilemode = true\n\tbare = false\n\tlogallrefupdates = true\n"
  project/.git/info/exclude: |
    /.phaseline/*
    !/.phaseline/audit/
  project/.git/logs/HEAD: "0000000000000000000000000000000000000000 0e380c595264b216d1e56522e3882111418d1d29 Tester <tester@example.com> 1798893128 +0000\tcommit (initial): Initial commit\n0e380c595264b216d1e56522e3882111418d1d29 0e380c595264b216d1e56522e3882111418d1d29 Tester <tester@example.com> 1798893128 +0000\tcheckout: moving from main to feature/rooted\n0e380c595264b216d1e56522e3882111418d1d29 7eb5c53908f1a2f322a3bb68b4f0cbdd190595f2 Tester <tester@example.com> 1798893129 +0000\tcommit: Begin rooted\n7eb5c53908f1a2f322a3bb68b4f0cbdd190595f2 e72770627201dac25701af62fc860f07d43c5b33 Tester <tester@example.com> 1798893129 +0000\tcommit: Did rooted\n"
  project/.git/logs/refs/heads/feature/rooted: "0000000000000000000000000000000000000000 0e380c595264b216d1e56522e3882111418d1d29 Tester <tester@example.com> 1798893128 +0000\tbranch: Created from HEAD\n0e380c595264b216d1e56522e3882111418d1d29 7eb5c53908f1a2f322a3bb68b4f0cbdd190595f2 Tester <tester@example.com> 1798893129 +0000\tcommit: Begin rooted\n7eb5c53908f1a2f322a3bb68b4f0cbdd190595f2 e72770627201dac25701af62fc860f07d43c5b33 Tester <tester@example.com> 1798893129 +0000\tcommit: Did rooted\n"
  project/.git/logs/refs/heads/main: "0000000000000000000000000000000000000000 0e380c595264b216d1e56522e3882111418d1d29 Tester <tester@example.com> 1798893128 +0000\tcommit (initial): Initial commit\n"
  project/.git/phaseline/good/main/AGENTS.md.reverts-seen: 0e380c595264b216d1e56522e3882111418d1d29
  project/.git/phaseline/good/main/PLAN.md: |
    ---
    # Typed by hand.
    phases:
      - id: rooted
        name: Phase rooted
        status: in_progress
      - id: next
        name: Phase next
    ---
  project/.git/phaseline/good/main/SPEC.md:
    blob: 1ec521f2779c944cabc170e934417ac3c7c56c4f
  project/.git/phaseline/guarded/rooted: e72770627201dac25701af62fc860f07d43c5b33
  project/.git/phaseline/history/current-session: |
    f7c60fc81738
  project/.git/phaseline/history/f7c60fc81738.jsonl: |
    {"type":"meta","sessionId":"f7c60fc81738","created":"2027-01-02T12:32:08.979Z","model":null,"generator":"phaseline"}
    {"type":"user","turnId":"7a97dbe84309","parentTurnId":null,"timestamp":"2027-01-02T12:32:08.979Z","content":"start_phase rooted"}
    {"type":"assistant","turnId":"7a97dbe84309","parentTurnId":null,"timestamp":"2027-01-02T12:32:08.979Z","toolCalls":[{"name":"start_phase","arguments":{"phase_id":"rooted","executor_name":"test-agent"}}]}
    {"type":"tool_result","turnId":"7a97dbe84309","parentTurnId":null,"timestamp":"2027-01-02T12:32:08.979Z","label":"start_phase rooted","result":{"phase_id":"rooted","name":"Phase rooted","status":"in_progress","branch":"feature/rooted","workspace":"$FOLDER/project","attempt":1,"brief":"","previous_attempts":[],"verify":["test ! -f rooted.bug"],"next":"Work in workspace. Call commit_phase as you go, then complete_phase or fail_phase."},"changes":[{"id":"rooted","before":{"status":"pending"},"after":{"status":"in_progress"}}],"base":"0e380c595264b216d1e56522e3882111418d1d29","links":{"count":1}}
    {"type":"user","turnId":"a29580ebc836","parentTurnId":"7a97dbe84309","timestamp":"2027-01-02T12:32:09.383Z","content":"commit_phase rooted"}
    {"type":"assistant","turnId":"a29580ebc836","parentTurnId":"7a97dbe84309","timestamp":"2027-01-02T12:32:09.383Z","toolCalls":[{"name":"commit_phase","arguments":{"phase_id":"rooted","commit_message":"Begin rooted"}}]}
    {"type":"tool_result","turnId":"a29580ebc836","parentTurnId":"7a97dbe84309","timestamp":"2027-01-02T12:32:09.383Z","label":"commit_phase rooted","result":{"phase_id":"rooted","committed":true,"commit":"7eb5c53908f1a2f322a3bb68b4f0cbdd190595f2","files":["rooted.txt"]},"changes":[],"base":"0e380c595264b216d1e56522e3882111418d1d29","links":{"count":2}}
    {"type":"status","turnId":"a29580ebc836","parentTurnId":"7a97dbe84309","timestamp":"2027-01-02T12:32:09.689Z","status":"refused","tool":"complete_phase","args":{"phase_id":"rooted","summary":"Did rooted"},"error":{"code":"VERIFY_FAILED","message":"The check \"test ! -f rooted.bug\" failed (exit 1).","hint":"The phase is still running. Fix it and call complete_phase again, or give up with fail_phase."},"seen":{"size":1434,"head":["a29580ebc836",1434]}}
  project/.git/phaseline/locks: null
  project/.git/phaseline/logs/rooted.verify.log: |
    $ test ! -f rooted.bug
  project/.git/phaseline/queue: null
  project/.git/phaseline/state.json: '{"format":1,"revision":4,"attempts":[{"id":"de31099a2794","phase":{"id":"rooted","name":"Phase rooted","status":"pending"},"number":1,"stage":"running","started_at":"2027-01-02T12:32:08Z","active_at":"2027-01-02T12:32:09Z","branch":"feature/rooted","base":"main","prepared":true,"controls_from":"0e380c595264b216d1e56522e3882111418d1d29","ignored":[],"copied":[],"root_dirty":[],"allowed":[],"gates":{"verify":["test ! -f rooted.bug"],"review":false,"enforce":false,"shared_files":[],"prove":[],"protect":[],"clean":false},"executor":"test-agent","slot":1,"alone":true,"based_on":"0e380c595264b216d1e56522e3882111418d1d29","prepared_at":1798893128973,"given":{"briefs":[{"digest":"12ae32cb1e","text":""}],"covers":[],"answers":[]},"check":{"commit":"e72770627201dac25701af62fc860f07d43c5b33","work":"e72770627201dac25701af62fc860f07d43c5b33","logged_at":1798893129662.6465,"commands":["test ! -f rooted.bug"],"results":[{"command":"test ! -f rooted.bug","passed":false,"seconds":0}],"failure":{"message":"The check \"test ! -f rooted.bug\" failed (exit 1).","of":"e5bf791695f2","reported":true}},"said":{"summary":"Did rooted"}}],"closing":[],"copies":[{"key":"main","head":"7eb5c53908f1a2f322a3bb68b4f0cbdd190595f2","hand_edits":[]}],"owed":[],"new_archives":[]}'
  project/.git/phaseline/tmp: null
  project/.git/refs/heads/feature/rooted: |
    e72770627201dac25701af62fc860f07d43c5b33
  project/.git/refs/heads/main: |
    0e380c595264b216d1e56522e3882111418d1d29
  project/.git/refs/tags: null
  project/.gitignore:
    blob: 397b4a7624e35fa60563a9c03b1213d93f7b6546
  project/PLAN.md: |
    ---
    # Typed by hand.
    phases:
      - id: rooted
        name: Phase rooted
        status: in_progress
      - id: next
        name: Phase next
    ---
  project/SPEC.md:
    blob: 1ec521f2779c944cabc170e934417ac3c7c56c4f
  project/rooted.bug:
    blob: 93f371eb06ecfedc1254f9cbf7b47aaeaa06f11c
  project/rooted.log: |
    ignored
  project/rooted.new:
    blob: 5a72eb2edc5d0da32ff615d210d6fa90c31ed940
  project/rooted.txt:
    blob: 1eb1c785900d6447672526f638846fc530f13e3d
stamps: {}
indexes:
  project/.git/index: "100644 397b4a7624e35fa60563a9c03b1213d93f7b6546 0\t.gitignore\n100644 1ebdbf35198398b7db5e07b63d0d127c3e402da2 0\tPLAN.md\n100644 1ec521f2779c944cabc170e934417ac3c7c56c4f 0\tSPEC.md\n100644 93f371eb06ecfedc1254f9cbf7b47aaeaa06f11c 0\trooted.bug\n100644 5a72eb2edc5d0da32ff615d210d6fa90c31ed940 0\trooted.new\n100644 1eb1c785900d6447672526f638846fc530f13e3d 0\trooted.txt\n"
holds:
  project/.git:
    - 0e380c595264b216d1e56522e3882111418d1d29
    - 1eb1c785900d6447672526f638846fc530f13e3d
    - 1ebdbf35198398b7db5e07b63d0d127c3e402da2
    - 1ec521f2779c944cabc170e934417ac3c7c56c4f
    - 397b4a7624e35fa60563a9c03b1213d93f7b6546
    - 5a72eb2edc5d0da32ff615d210d6fa90c31ed940
    - 7d5fe948f230a8d2198090f480a744d29036d1b2
    - 7eb5c53908f1a2f322a3bb68b4f0cbdd190595f2
    - 85838942fd5aea9782e2e091e3e649da36655e0f
    - 93f371eb06ecfedc1254f9cbf7b47aaeaa06f11c
    - a9160f59da2b3ab3bd4b25e55ce0c023031cacf2
    - e4230988096c2c81a7e14c38d4712c0001ded3d6
    - e72770627201dac25701af62fc860f07d43c5b33
objects:
  0e380c595264b216d1e56522e3882111418d1d29:
    commit: |
      tree a9160f59da2b3ab3bd4b25e55ce0c023031cacf2
      author Tester <tester@example.com> 1798893128 +0000
      committer Tester <tester@example.com> 1798893128 +0000

      Initial commit
  1eb1c785900d6447672526f638846fc530f13e3d:
    blob: |
      rooted
      uncommitted
  1ebdbf35198398b7db5e07b63d0d127c3e402da2:
    blob: |
      ---
      # Typed by hand.
      phases:
        - id: rooted
          name: Phase rooted
        - id: next
          name: Phase next
      ---
  1ec521f2779c944cabc170e934417ac3c7c56c4f:
    blob: |
      ---
      verify: test ! -f rooted.bug
      brief_changes: warn
      ---
      # Spec
  397b4a7624e35fa60563a9c03b1213d93f7b6546:
    blob: |
      *.log
  5a72eb2edc5d0da32ff615d210d6fa90c31ed940:
    blob: |
      untracked
  7d5fe948f230a8d2198090f480a744d29036d1b2:
    tree: "100644 blob 397b4a7624e35fa60563a9c03b1213d93f7b6546\t.gitignore\n100644 blob 1ebdbf35198398b7db5e07b63d0d127c3e402da2\tPLAN.md\n100644 blob 1ec521f2779c944cabc170e934417ac3c7c56c4f\tSPEC.md\n100644 blob 85838942fd5aea9782e2e091e3e649da36655e0f\trooted.txt\n"
  7eb5c53908f1a2f322a3bb68b4f0cbdd190595f2:
    commit: |
      tree 7d5fe948f230a8d2198090f480a744d29036d1b2
      parent 0e380c595264b216d1e56522e3882111418d1d29
      author Tester <tester@example.com> 1798893129 +0000
      committer Tester <tester@example.com> 1798893129 +0000

      Begin rooted

      Phaseline-Agent: test-agent
      Phaseline-Work: de31099a2794
  85838942fd5aea9782e2e091e3e649da36655e0f:
    blob: |
      rooted
  93f371eb06ecfedc1254f9cbf7b47aaeaa06f11c:
    blob: |
      bug
  a9160f59da2b3ab3bd4b25e55ce0c023031cacf2:
    tree: "100644 blob 397b4a7624e35fa60563a9c03b1213d93f7b6546\t.gitignore\n100644 blob 1ebdbf35198398b7db5e07b63d0d127c3e402da2\tPLAN.md\n100644 blob 1ec521f2779c944cabc170e934417ac3c7c56c4f\tSPEC.md\n"
  e4230988096c2c81a7e14c38d4712c0001ded3d6:
    tree: "100644 blob 397b4a7624e35fa60563a9c03b1213d93f7b6546\t.gitignore\n100644 blob 1ebdbf35198398b7db5e07b63d0d127c3e402da2\tPLAN.md\n100644 blob 1ec521f2779c944cabc170e934417ac3c7c56c4f\tSPEC.md\n100644 blob 93f371eb06ecfedc1254f9cbf7b47aaeaa06f11c\trooted.bug\n100644 blob 5a72eb2edc5d0da32ff615d210d6fa90c31ed940\trooted.new\n100644 blob 1eb1c785900d6447672526f638846fc530f13e3d\trooted.txt\n"
  e72770627201dac25701af62fc860f07d43c5b33:
    commit: |
      tree e4230988096c2c81a7e14c38d4712c0001ded3d6
      parent 7eb5c53908f1a2f322a3bb68b4f0cbdd190595f2
      author Tester <tester@example.com> 1798893129 +0000
      committer Tester <tester@example.com> 1798893129 +0000

      Did rooted

      Phaseline-Agent: test-agent
      Phaseline-Work: de31099a2794
