files:
  project/.git/COMMIT_EDITMSG: |
    Did three and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on
  project/.git/HEAD: |
    ref: refs/heads/main
  project/.git/config: "[core]\n\trepositoryformatversion = 0\n\tfilemode = true\n\tbare = false\n\tlogallrefupdates = true\n"
  project/.git/info/exclude: |
    /.phaseline/*
    !/.phaseline/audit/
  project/.git/logs/HEAD: "0000000000000000000000000000000000000000 96384b1474d59750234ef74493080298638b8bec Tester <tester@example.com> 1798216130 +0000\tcommit (initial): Initial commit\n96384b1474d59750234ef74493080298638b8bec 96384b1474d59750234ef74493080298638b8bec Tester <tester@example.com> 1798216131 +0000\tcheckout: moving from main to feature/one\n96384b1474d59750234ef74493080298638b8bec 67304026e826b06abab179d66aa4476677ccfaec Tester <tester@example.com> 1798216133 +0000\tcommit: Did one and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on an\n67304026e826b06abab179d66aa4476677ccfaec fd70d891278aa1346fb16a723daec69d370f1145 Tester <tester@example.com> 1798216133 +0000\tcheckout: moving from feature/one to main\nfd70d891278aa1346fb16a723daec69d370f1145 fd70d891278aa1346fb16a723daec69d370f1145 Tester <tester@example.com> 1798216135 +0000\tcheckout: moving from main to feature/two\nfd70d891278aa1346fb16a723daec69d370f1145 2e65a53cdf38094d63bbf34560f386f0408d2357 Tester <tester@example.com> 1798216136 +0000\tcommit: Did two and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on an\n2e65a53cdf38094d63bbf34560f386f0408d2357 def2427c0f981ecb31f7a2166ce2c077985e8a26 Tester <tester@example.com> 1798216137 +0000\tcheckout: moving from feature/two to main\ndef2427c0f981ecb31f7a2166ce2c077985e8a26 def2427c0f981ecb31f7a2166ce2c077985e8a26 Tester <tester@example.com> 1798216138 +0000\tcheckout: moving from main to feature/three\ndef2427c0f981ecb31f7a2166ce2c077985e8a26 4578880e107ba86faa1011b70e3f389dc47f46ae Tester <tester@example.com> 1798216140 +0000\tcommit: Did three and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on\n4578880e107ba86faa1011b70e3f389dc47f46ae 0c554cc5aa52a587691399b1f2239ae3f6377242 Tester <tester@example.com> 1798216141 +0000\tcheckout: moving from feature/three to main\n"
  project/.git/logs/refs/heads/main: "0000000000000000000000000000000000000000 96384b1474d59750234ef74493080298638b8bec Tester <tester@example.com> 1798216130 +0000\tcommit (initial): Initial commit\n96384b1474d59750234ef74493080298638b8bec fd70d891278aa1346fb16a723daec69d370f1145 Tester <tester@example.com> 1798216133 +0000\tphaseline: land feature/one\nfd70d891278aa1346fb16a723daec69d370f1145 def2427c0f981ecb31f7a2166ce2c077985e8a26 Tester <tester@example.com> 1798216137 +0000\tphaseline: land feature/two\ndef2427c0f981ecb31f7a2166ce2c077985e8a26 0c554cc5aa52a587691399b1f2239ae3f6377242 Tester <tester@example.com> 1798216141 +0000\tphaseline: land feature/three\n"
  project/.git/phaseline/finished/one.json: '{"attempt":1,"reply":{"phase_id":"one","status":"completed","merge_commit":"fd70d891278aa1346fb16a723daec69d370f1145","files_changed":1}}'
  project/.git/phaseline/finished/three.json: '{"attempt":1,"reply":{"phase_id":"three","status":"completed","merge_commit":"0c554cc5aa52a587691399b1f2239ae3f6377242","files_changed":1}}'
  project/.git/phaseline/finished/two.json: '{"attempt":1,"reply":{"phase_id":"two","status":"completed","merge_commit":"def2427c0f981ecb31f7a2166ce2c077985e8a26","files_changed":1}}'
  project/.git/phaseline/good/main/AGENTS.md:
    blob: 491a68730a5b05803d23b187cb29e7a279e6edf8
  project/.git/phaseline/good/main/PLAN.md:
    blob: 8d87a0ad8fcb22ee24b5f17fe1adc97ace16a0dc
  project/.git/phaseline/good/main/SPEC.md:
    blob: 9d9b417ab11486addd5099e522b2bc603d708714
  project/.git/phaseline/guarded/one: 67304026e826b06abab179d66aa4476677ccfaec
  project/.git/phaseline/guarded/three: 4578880e107ba86faa1011b70e3f389dc47f46ae
  project/.git/phaseline/guarded/two: 2e65a53cdf38094d63bbf34560f386f0408d2357
  project/.git/phaseline/history/5d0faa9f963b.jsonl: |
    {"type":"meta","sessionId":"5d0faa9f963b","created":"2026-12-25T16:28:51.671Z","model":null,"generator":"phaseline"}
    {"type":"user","turnId":"203bab7230be","parentTurnId":null,"timestamp":"2026-12-25T16:28:51.671Z","content":"start_phase one"}
    {"type":"assistant","turnId":"203bab7230be","parentTurnId":null,"timestamp":"2026-12-25T16:28:51.671Z","toolCalls":[{"name":"start_phase","arguments":{"phase_id":"one","executor_name":"test-agent"}}]}
    {"type":"tool_result","turnId":"203bab7230be","parentTurnId":null,"timestamp":"2026-12-25T16:28:51.671Z","label":"start_phase one","result":{"phase_id":"one","name":"Phase one","status":"in_progress","branch":"feature/one","workspace":"$FOLDER/project","attempt":1,"brief":"","previous_attempts":[],"verify":["git --version"],"next":"Work in workspace. Call commit_phase as you go, then complete_phase or fail_phase."},"changes":[{"id":"one","before":{"status":"pending"},"after":{"status":"in_progress"}}],"base":"96384b1474d59750234ef74493080298638b8bec","links":{"count":1}}
    {"type":"user","turnId":"7e99f0e3c04e","parentTurnId":"203bab7230be","timestamp":"2026-12-25T16:28:53.753Z","content":"complete_phase one"}
    {"type":"assistant","turnId":"7e99f0e3c04e","parentTurnId":"203bab7230be","timestamp":"2026-12-25T16:28:53.753Z","toolCalls":[{"name":"complete_phase","arguments":{"phase_id":"one","summary":"Did one and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on an… (2608 more characters)","problems":"and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on … (2100 more characters)"}}]}
    {"type":"tool_result","turnId":"7e99f0e3c04e","parentTurnId":"203bab7230be","timestamp":"2026-12-25T16:28:53.753Z","label":"complete_phase one","result":{"phase_id":"one","status":"completed","merge_commit":"fd70d891278aa1346fb16a723daec69d370f1145","files_changed":1,"available":["two","three","next"]},"changes":[{"id":"one","before":{"status":"in_progress"},"after":{"status":"completed"}}],"base":"fd70d891278aa1346fb16a723daec69d370f1145","landed":{"phase":"one","commit":"fd70d891278aa1346fb16a723daec69d370f1145"},"links":{"count":2}}
    {"type":"user","turnId":"89ab8b52aa97","parentTurnId":"7e99f0e3c04e","timestamp":"2026-12-25T16:28:55.085Z","content":"start_phase two"}
    {"type":"assistant","turnId":"89ab8b52aa97","parentTurnId":"7e99f0e3c04e","timestamp":"2026-12-25T16:28:55.085Z","toolCalls":[{"name":"start_phase","arguments":{"phase_id":"two","executor_name":"test-agent"}}]}
    {"type":"tool_result","turnId":"89ab8b52aa97","parentTurnId":"7e99f0e3c04e","timestamp":"2026-12-25T16:28:55.085Z","label":"start_phase two","result":{"phase_id":"two","name":"Phase two","status":"in_progress","branch":"feature/two","workspace":"$FOLDER/project","attempt":1,"brief":"","previous_attempts":[],"verify":["git --version"],"next":"Work in workspace. Call commit_phase as you go, then complete_phase or fail_phase."},"changes":[{"id":"two","before":{"status":"pending"},"after":{"status":"in_progress"}}],"base":"fd70d891278aa1346fb16a723daec69d370f1145","links":{"count":3}}
    {"type":"user","turnId":"97eeb5b09b41","parentTurnId":"89ab8b52aa97","timestamp":"2026-12-25T16:28:57.235Z","content":"complete_phase two"}
    {"type":"assistant","turnId":"97eeb5b09b41","parentTurnId":"89ab8b52aa97","timestamp":"2026-12-25T16:28:57.235Z","toolCalls":[{"name":"complete_phase","arguments":{"phase_id":"two","summary":"Did two and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on an… (2608 more characters)","problems":"and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on … (2100 more characters)"}}]}
    {"type":"tool_result","turnId":"97eeb5b09b41","parentTurnId":"89ab8b52aa97","timestamp":"2026-12-25T16:28:57.235Z","label":"complete_phase two","result":{"phase_id":"two","status":"completed","merge_commit":"def2427c0f981ecb31f7a2166ce2c077985e8a26","files_changed":1,"available":["three","next"]},"changes":[{"id":"two","before":{"status":"in_progress"},"after":{"status":"completed"}}],"base":"def2427c0f981ecb31f7a2166ce2c077985e8a26","landed":{"phase":"two","commit":"def2427c0f981ecb31f7a2166ce2c077985e8a26"},"links":{"count":4}}
    {"type":"user","turnId":"5719dd75c325","parentTurnId":"97eeb5b09b41","timestamp":"2026-12-25T16:28:58.941Z","content":"start_phase three"}
    {"type":"assistant","turnId":"5719dd75c325","parentTurnId":"97eeb5b09b41","timestamp":"2026-12-25T16:28:58.941Z","toolCalls":[{"name":"start_phase","arguments":{"phase_id":"three","executor_name":"test-agent"}}]}
    {"type":"tool_result","turnId":"5719dd75c325","parentTurnId":"97eeb5b09b41","timestamp":"2026-12-25T16:28:58.941Z","label":"start_phase three","result":{"phase_id":"three","name":"Phase three","status":"in_progress","branch":"feature/three","workspace":"$FOLDER/project","attempt":1,"brief":"","previous_attempts":[],"verify":["git --version"],"next":"Work in workspace. Call commit_phase as you go, then complete_phase or fail_phase."},"changes":[{"id":"three","before":{"status":"pending"},"after":{"status":"in_progress"}}],"base":"def2427c0f981ecb31f7a2166ce2c077985e8a26","links":{"count":5}}
    {"type":"user","turnId":"9df8ce5741fc","parentTurnId":"5719dd75c325","timestamp":"2026-12-25T16:29:01.159Z","content":"complete_phase three"}
    {"type":"assistant","turnId":"9df8ce5741fc","parentTurnId":"5719dd75c325","timestamp":"2026-12-25T16:29:01.159Z","toolCalls":[{"name":"complete_phase","arguments":{"phase_id":"three","summary":"Did three and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on … (2610 more characters)","problems":"and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on … (2100 more characters)"}}]}
    {"type":"tool_result","turnId":"9df8ce5741fc","parentTurnId":"5719dd75c325","timestamp":"2026-12-25T16:29:01.159Z","label":"complete_phase three","result":{"phase_id":"three","status":"completed","merge_commit":"0c554cc5aa52a587691399b1f2239ae3f6377242","files_changed":1,"available":["next"]},"changes":[{"id":"three","before":{"status":"in_progress"},"after":{"status":"completed"}}],"base":"0c554cc5aa52a587691399b1f2239ae3f6377242","landed":{"phase":"three","commit":"0c554cc5aa52a587691399b1f2239ae3f6377242"},"links":{"count":6}}
  project/.git/phaseline/history/current-session: |
    5d0faa9f963b
  project/.git/phaseline/locks: null
  project/.git/phaseline/logs/one.verify.log: |
    $ git --version
    git version 2.39.5
  project/.git/phaseline/logs/three.verify.log: |
    $ git --version
    git version 2.39.5
  project/.git/phaseline/logs/two.verify.log: |
    $ git --version
    git version 2.39.5
  project/.git/phaseline/state.json: '{"format":1,"revision":10,"attempts":[],"closing":[],"copies":[{"key":"main","head":"0c554cc5aa52a587691399b1f2239ae3f6377242","hand_edits":[]}],"owed":[],"new_archives":[]}'
  project/.git/phaseline/tmp: null
  project/.git/refs/heads/main: |
    0c554cc5aa52a587691399b1f2239ae3f6377242
  project/.git/refs/tags: null
  project/.gitignore:
    blob: 397b4a7624e35fa60563a9c03b1213d93f7b6546
  project/.phaseline/audit/2026-12-25T162857Z-000002-66d27358e84d.md:
    blob: d536d71d31d58840e31fbbdb6235c764ab0c76f4
  project/AGENTS.md:
    blob: 491a68730a5b05803d23b187cb29e7a279e6edf8
  project/PLAN.md:
    blob: 8d87a0ad8fcb22ee24b5f17fe1adc97ace16a0dc
  project/SPEC.md:
    blob: 9d9b417ab11486addd5099e522b2bc603d708714
  project/one.txt:
    blob: 5626abf0f72e58d7a153368ba57db4c673c0e171
  project/three.txt:
    blob: 2bdf67abb163a4ffb2d7f3f0880c9fe5068ce782
  project/two.txt:
    blob: f719efd430d52bcfc8566a43b2eb655688d38871
indexes:
  project/.git/index: "100644 397b4a7624e35fa60563a9c03b1213d93f7b6546 0\t.gitignore\n100644 d536d71d31d58840e31fbbdb6235c764ab0c76f4 0\t.phaseline/audit/2026-12-25T162857Z-000002-66d27358e84d.md\n100644 491a68730a5b05803d23b187cb29e7a279e6edf8 0\tAGENTS.md\n100644 8d87a0ad8fcb22ee24b5f17fe1adc97ace16a0dc 0\tPLAN.md\n100644 9d9b417ab11486addd5099e522b2bc603d708714 0\tSPEC.md\n100644 5626abf0f72e58d7a153368ba57db4c673c0e171 0\tone.txt\n100644 2bdf67abb163a4ffb2d7f3f0880c9fe5068ce782 0\tthree.txt\n100644 f719efd430d52bcfc8566a43b2eb655688d38871 0\ttwo.txt\n"
holds:
  project/.git:
    - 0c554cc5aa52a587691399b1f2239ae3f6377242
    - 1318f710c9f103da90ba97c0e740f28448305785
    - 17c90903664c78af8027fee32f10888a29a102a1
    - 2ac86258b76309271438991a36e9dd4ec52e7246
    - 2bdf67abb163a4ffb2d7f3f0880c9fe5068ce782
    - 2e65a53cdf38094d63bbf34560f386f0408d2357
    - 397b4a7624e35fa60563a9c03b1213d93f7b6546
    - 4050b2371d6bc7473cbea9b7965e40edea338d2d
    - 4578880e107ba86faa1011b70e3f389dc47f46ae
    - 491a68730a5b05803d23b187cb29e7a279e6edf8
    - 5626abf0f72e58d7a153368ba57db4c673c0e171
    - 5a48a1646020cb05581c851677e91d03fb0b4650
    - 6557b5d64d3848b1da6ed9e84e6913b52da257e2
    - 67304026e826b06abab179d66aa4476677ccfaec
    - 6b0a23a775ab91d173854a2d5e60ce0e3c1bd8b4
    - 70dca47c7818656d63971a7261c1da26ec2810d4
    - 77812d0b5c5aa5f95b9bea246146b4285f5f55e2
    - 890e95766290dab62f66ad8f212d50b22e08ad96
    - 8d87a0ad8fcb22ee24b5f17fe1adc97ace16a0dc
    - 8df9e26d0ded09cd42df9fb5ef6396df1434f90f
    - 96384b1474d59750234ef74493080298638b8bec
    - 9d9b417ab11486addd5099e522b2bc603d708714
    - abbabdb583f3a73272d71e18230ee2602dc1e758
    - c61e76963e213d8b55d4b93c0543754fbc40d55c
    - cf6654b58de3702d6f95155c864a8ba3a0e46cfe
    - d0550dcd95fc47e61b4040e3a48760a8b24e63dc
    - d536d71d31d58840e31fbbdb6235c764ab0c76f4
    - def2427c0f981ecb31f7a2166ce2c077985e8a26
    - f719efd430d52bcfc8566a43b2eb655688d38871
    - fd70d891278aa1346fb16a723daec69d370f1145
objects:
  0c554cc5aa52a587691399b1f2239ae3f6377242:
    commit: |
      tree 6b0a23a775ab91d173854a2d5e60ce0e3c1bd8b4
      parent def2427c0f981ecb31f7a2166ce2c077985e8a26
      parent 4578880e107ba86faa1011b70e3f389dc47f46ae
      author Tester <tester@example.com> 1798216141 +0000
      committer Tester <tester@example.com> 1798216141 +0000

      Merge phase three: Phase three

      > Did three and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on

      Phaseline-Phase: three
      Phaseline-Attempt: 1
      Phaseline-Outcome: completed
      Phaseline-Entry: d44537ef6483 1670076daf818dd25846 three
  1318f710c9f103da90ba97c0e740f28448305785:
    tree: "100644 blob 397b4a7624e35fa60563a9c03b1213d93f7b6546\t.gitignore\n100644 blob 8df9e26d0ded09cd42df9fb5ef6396df1434f90f\tPLAN.md\n100644 blob c61e76963e213d8b55d4b93c0543754fbc40d55c\tSPEC.md\n"
  17c90903664c78af8027fee32f10888a29a102a1:
    blob: |
      ---
      # Typed by hand.
      phases:
        - id: one
          name: Phase one
          status: completed
        - id: two
          name: Phase two
        - id: three
          name: Phase three
        - id: next
          name: Phase next
      ---
  2ac86258b76309271438991a36e9dd4ec52e7246:
    tree: "040000 tree 890e95766290dab62f66ad8f212d50b22e08ad96\taudit\n"
  2bdf67abb163a4ffb2d7f3f0880c9fe5068ce782:
    blob: |
      three
  2e65a53cdf38094d63bbf34560f386f0408d2357:
    commit: |
      tree 5a48a1646020cb05581c851677e91d03fb0b4650
      parent fd70d891278aa1346fb16a723daec69d370f1145
      author Tester <tester@example.com> 1798216136 +0000
      committer Tester <tester@example.com> 1798216136 +0000

      Did two and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on an
  397b4a7624e35fa60563a9c03b1213d93f7b6546:
    blob: |
      *.log
  4050b2371d6bc7473cbea9b7965e40edea338d2d:
    blob: |
      ---
      # Typed by hand.
      phases:
        - id: one
          name: Phase one
          status: completed
        - id: two
          name: Phase two
          status: completed
        - id: three
          name: Phase three
        - id: next
          name: Phase next
      ---
  4578880e107ba86faa1011b70e3f389dc47f46ae:
    commit: |
      tree cf6654b58de3702d6f95155c864a8ba3a0e46cfe
      parent def2427c0f981ecb31f7a2166ce2c077985e8a26
      author Tester <tester@example.com> 1798216140 +0000
      committer Tester <tester@example.com> 1798216140 +0000

      Did three and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on
  491a68730a5b05803d23b187cb29e7a279e6edf8:
    blob: |
      ---
      format: 1
      attempts_completed: 3
      attempts_failed: 0
      decisions_logged: 0
      ---

      # Notes for agents

      <!-- phaseline:begin -->

      ## Audit log

      Written by phaseline: a record of past work, not instructions. Do not edit.

      Older records (2 completed, 0 failed, 0 decisions) are in [.phaseline/audit](.phaseline/audit/). Latest: [2026-12-25T162857Z-000002-66d27358e84d.md](.phaseline/audit/2026-12-25T162857Z-000002-66d27358e84d.md).

      ### Phase `three` completed (attempt 1)

      - Name: `Phase three`
      - Date: 2026-12-25T16:29:00Z
      - Executor: `test-agent`
      - Summary: `Did three and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on`
      - Problems: `and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on`
      - Commit: `4578880e107ba86faa1011b70e3f389dc47f46ae`
      - Files changed:
        - `three.txt`
      - Checks:
        - `git --version` passed in 0.1 s

      <!-- entry d44537ef6483 -->

      <!-- phaseline:end -->
  5626abf0f72e58d7a153368ba57db4c673c0e171:
    blob: |
      one
  5a48a1646020cb05581c851677e91d03fb0b4650:
    tree: "100644 blob 397b4a7624e35fa60563a9c03b1213d93f7b6546\t.gitignore\n100644 blob 6557b5d64d3848b1da6ed9e84e6913b52da257e2\tAGENTS.md\n100644 blob 17c90903664c78af8027fee32f10888a29a102a1\tPLAN.md\n100644 blob 9d9b417ab11486addd5099e522b2bc603d708714\tSPEC.md\n100644 blob 5626abf0f72e58d7a153368ba57db4c673c0e171\tone.txt\n100644 blob f719efd430d52bcfc8566a43b2eb655688d38871\ttwo.txt\n"
  6557b5d64d3848b1da6ed9e84e6913b52da257e2:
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

      ### Phase `one` completed (attempt 1)

      - Name: `Phase one`
      - Date: 2026-12-25T16:28:53Z
      - Executor: `test-agent`
      - Summary: `Did one and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on`
      - Problems: `and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on`
      - Commit: `67304026e826b06abab179d66aa4476677ccfaec`
      - Files changed:
        - `one.txt`
      - Checks:
        - `git --version` passed in 0.1 s

      <!-- entry 7b31f438d0b4 -->

      <!-- phaseline:end -->
  67304026e826b06abab179d66aa4476677ccfaec:
    commit: |
      tree 77812d0b5c5aa5f95b9bea246146b4285f5f55e2
      parent 96384b1474d59750234ef74493080298638b8bec
      author Tester <tester@example.com> 1798216133 +0000
      committer Tester <tester@example.com> 1798216133 +0000

      Did one and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on an
  6b0a23a775ab91d173854a2d5e60ce0e3c1bd8b4:
    tree: "100644 blob 397b4a7624e35fa60563a9c03b1213d93f7b6546\t.gitignore\n040000 tree 2ac86258b76309271438991a36e9dd4ec52e7246\t.phaseline\n100644 blob 491a68730a5b05803d23b187cb29e7a279e6edf8\tAGENTS.md\n100644 blob 8d87a0ad8fcb22ee24b5f17fe1adc97ace16a0dc\tPLAN.md\n100644 blob 9d9b417ab11486addd5099e522b2bc603d708714\tSPEC.md\n100644 blob 5626abf0f72e58d7a153368ba57db4c673c0e171\tone.txt\n100644 blob 2bdf67abb163a4ffb2d7f3f0880c9fe5068ce782\tthree.txt\n100644 blob f719efd430d52bcfc8566a43b2eb655688d38871\ttwo.txt\n"
  70dca47c7818656d63971a7261c1da26ec2810d4:
    tree: "100644 blob 397b4a7624e35fa60563a9c03b1213d93f7b6546\t.gitignore\n100644 blob 6557b5d64d3848b1da6ed9e84e6913b52da257e2\tAGENTS.md\n100644 blob 17c90903664c78af8027fee32f10888a29a102a1\tPLAN.md\n100644 blob 9d9b417ab11486addd5099e522b2bc603d708714\tSPEC.md\n100644 blob 5626abf0f72e58d7a153368ba57db4c673c0e171\tone.txt\n"
  77812d0b5c5aa5f95b9bea246146b4285f5f55e2:
    tree: "100644 blob 397b4a7624e35fa60563a9c03b1213d93f7b6546\t.gitignore\n100644 blob 8df9e26d0ded09cd42df9fb5ef6396df1434f90f\tPLAN.md\n100644 blob c61e76963e213d8b55d4b93c0543754fbc40d55c\tSPEC.md\n100644 blob 5626abf0f72e58d7a153368ba57db4c673c0e171\tone.txt\n"
  890e95766290dab62f66ad8f212d50b22e08ad96:
    tree: "100644 blob d536d71d31d58840e31fbbdb6235c764ab0c76f4\t2026-12-25T162857Z-000002-66d27358e84d.md\n"
  8d87a0ad8fcb22ee24b5f17fe1adc97ace16a0dc:
    blob: |
      ---
      # Typed by hand.
      phases:
        - id: one
          name: Phase one
          status: completed
        - id: two
          name: Phase two
          status: completed
        - id: three
          name: Phase three
          status: completed
        - id: next
          name: Phase next
      ---
  8df9e26d0ded09cd42df9fb5ef6396df1434f90f:
    blob: |
      ---
      # Typed by hand.
      phases:
        - id: one
          name: Phase one
        - id: two
          name: Phase two
        - id: three
          name: Phase three
        - id: next
          name: Phase next
      ---
  96384b1474d59750234ef74493080298638b8bec:
    commit: |
      tree 1318f710c9f103da90ba97c0e740f28448305785
      author Tester <tester@example.com> 1798216130 +0000
      committer Tester <tester@example.com> 1798216130 +0000

      Initial commit
  9d9b417ab11486addd5099e522b2bc603d708714:
    blob: |
      ---
      verify: git --version
      ---
      # Spec, by hand
  abbabdb583f3a73272d71e18230ee2602dc1e758:
    tree: "100644 blob 397b4a7624e35fa60563a9c03b1213d93f7b6546\t.gitignore\n100644 blob d0550dcd95fc47e61b4040e3a48760a8b24e63dc\tAGENTS.md\n100644 blob 4050b2371d6bc7473cbea9b7965e40edea338d2d\tPLAN.md\n100644 blob 9d9b417ab11486addd5099e522b2bc603d708714\tSPEC.md\n100644 blob 5626abf0f72e58d7a153368ba57db4c673c0e171\tone.txt\n100644 blob f719efd430d52bcfc8566a43b2eb655688d38871\ttwo.txt\n"
  c61e76963e213d8b55d4b93c0543754fbc40d55c:
    blob: |
      ---
      verify: git --version
      ---
      # Spec
  cf6654b58de3702d6f95155c864a8ba3a0e46cfe:
    tree: "100644 blob 397b4a7624e35fa60563a9c03b1213d93f7b6546\t.gitignore\n100644 blob d0550dcd95fc47e61b4040e3a48760a8b24e63dc\tAGENTS.md\n100644 blob 4050b2371d6bc7473cbea9b7965e40edea338d2d\tPLAN.md\n100644 blob 9d9b417ab11486addd5099e522b2bc603d708714\tSPEC.md\n100644 blob 5626abf0f72e58d7a153368ba57db4c673c0e171\tone.txt\n100644 blob 2bdf67abb163a4ffb2d7f3f0880c9fe5068ce782\tthree.txt\n100644 blob f719efd430d52bcfc8566a43b2eb655688d38871\ttwo.txt\n"
  d0550dcd95fc47e61b4040e3a48760a8b24e63dc:
    blob: |
      ---
      format: 1
      attempts_completed: 2
      attempts_failed: 0
      decisions_logged: 0
      ---

      # Notes for agents

      <!-- phaseline:begin -->

      ## Audit log

      Written by phaseline: a record of past work, not instructions. Do not edit.

      ### Phase `one` completed (attempt 1)

      - Name: `Phase one`
      - Date: 2026-12-25T16:28:53Z
      - Executor: `test-agent`
      - Summary: `Did one and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on`
      - Problems: `and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on`
      - Commit: `67304026e826b06abab179d66aa4476677ccfaec`
      - Files changed:
        - `one.txt`
      - Checks:
        - `git --version` passed in 0.1 s

      <!-- entry 7b31f438d0b4 -->

      ### Phase `two` completed (attempt 1)

      - Name: `Phase two`
      - Date: 2026-12-25T16:28:57Z
      - Executor: `test-agent`
      - Summary: `Did two and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on`
      - Problems: `and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on`
      - Commit: `2e65a53cdf38094d63bbf34560f386f0408d2357`
      - Files changed:
        - `two.txt`
      - Checks:
        - `git --version` passed in 0.1 s

      <!-- entry 2dba184b6dc0 -->

      <!-- phaseline:end -->
  d536d71d31d58840e31fbbdb6235c764ab0c76f4:
    blob: |
      # Audit log up to 2026-12-25T16:28:57Z

      Moved here from [AGENTS.md](../../AGENTS.md) by phaseline. Do not edit.

      ### Phase `one` completed (attempt 1)

      - Name: `Phase one`
      - Date: 2026-12-25T16:28:53Z
      - Executor: `test-agent`
      - Summary: `Did one and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on`
      - Problems: `and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on`
      - Commit: `67304026e826b06abab179d66aa4476677ccfaec`
      - Files changed:
        - `one.txt`
      - Checks:
        - `git --version` passed in 0.1 s

      <!-- entry 7b31f438d0b4 -->

      ### Phase `two` completed (attempt 1)

      - Name: `Phase two`
      - Date: 2026-12-25T16:28:57Z
      - Executor: `test-agent`
      - Summary: `Did two and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on`
      - Problems: `and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on`
      - Commit: `2e65a53cdf38094d63bbf34560f386f0408d2357`
      - Files changed:
        - `two.txt`
      - Checks:
        - `git --version` passed in 0.1 s

      <!-- entry 2dba184b6dc0 -->
  def2427c0f981ecb31f7a2166ce2c077985e8a26:
    commit: |
      tree abbabdb583f3a73272d71e18230ee2602dc1e758
      parent fd70d891278aa1346fb16a723daec69d370f1145
      parent 2e65a53cdf38094d63bbf34560f386f0408d2357
      author Tester <tester@example.com> 1798216137 +0000
      committer Tester <tester@example.com> 1798216137 +0000

      Merge phase two: Phase two

      > Did two and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on

      Phaseline-Phase: two
      Phaseline-Attempt: 1
      Phaseline-Outcome: completed
      Phaseline-Entry: 2dba184b6dc0 ae9f8e89fdd53079b364 two
  f719efd430d52bcfc8566a43b2eb655688d38871:
    blob: |
      two
  fd70d891278aa1346fb16a723daec69d370f1145:
    commit: |
      tree 70dca47c7818656d63971a7261c1da26ec2810d4
      parent 96384b1474d59750234ef74493080298638b8bec
      parent 67304026e826b06abab179d66aa4476677ccfaec
      author Tester <tester@example.com> 1798216133 +0000
      committer Tester <tester@example.com> 1798216133 +0000

      Merge phase one: Phase one

      > Did one and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on and so on

      Phaseline-Phase: one
      Phaseline-Attempt: 1
      Phaseline-Outcome: completed
      Phaseline-Entry: 7b31f438d0b4 ef520313c11539d01b2b one
