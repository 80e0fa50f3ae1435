files:
  origin.git/HEAD: |
    ref: refs/heads/main
  origin.git/config: "[core]\n\trepositoryformatversion = 0\n\tfilemode = true\n\tbare = true\n"
  origin.git/refs/heads/feature/merged: |
    c60513f9022658ecd7c091487d91717be0f0ff6b
  origin.git/refs/heads/feature/open: |
    cef849da8a85f8a6409347b53660f4eb4964eda3
  origin.git/refs/heads/main: |
    f6874337ad46bb6d2ed39873bd0a39c56e8e7d7e
  origin.git/refs/heads/phaseline/records-657d95: |
    7864ffe4ebe766b557632d3e848010b22b1d4308
  origin.git/refs/phaseline/claims/merged: |
    76a7e887bdcb1975813b0e317d7915fc2f8f1926
  origin.git/refs/phaseline/claims/open: |
    46dd70ddba3316fff729d3bb7ea289787efd4cdd
  origin.git/refs/tags: null
  project/.git/COMMIT_EDITMSG: |
    Did open
  project/.git/HEAD: |
    ref: refs/heads/main
  project/.git/ORIG_HEAD: |
    f6874337ad46bb6d2ed39873bd0a39c56e8e7d7e
  project/.git/config: "[core]\n\trepositoryformatversion = 0\n\tfilemode = true\n\tbare = false\n\tlogallrefupdates = true\n[remote \"origin\"]\n\turl = $FOLDER/origin.git\n\tfetch = +refs/heads/*:refs/remotes/origin/*\n[branch \"main\"]\n\tremote = origin\n\tmerge = refs/heads/main\n"
  project/.git/info/attributes: |
    "/PLAN.md" merge=phaseline-plan
    "/AGENTS.md" merge=phaseline-log
  project/.git/info/exclude: |
    /.phaseline/*
    !/.phaseline/audit/
  project/.git/logs/HEAD: "0000000000000000000000000000000000000000 0c7390d879039d5d6fa12bd744600aec4c80718f Tester <tester@example.com> 1798277070 +0000\tcommit (initial): Initial commit\n0c7390d879039d5d6fa12bd744600aec4c80718f 0c7390d879039d5d6fa12bd744600aec4c80718f Tester <tester@example.com> 1798277070 +0000\tcheckout: moving from main to feature/merged\n0c7390d879039d5d6fa12bd744600aec4c80718f c60513f9022658ecd7c091487d91717be0f0ff6b Tester <tester@example.com> 1798277070 +0000\tcommit: Did merged\nc60513f9022658ecd7c091487d91717be0f0ff6b c60513f9022658ecd7c091487d91717be0f0ff6b Tester <tester@example.com> 1798277070 +0000\treset: moving to c60513f9022658ecd7c091487d91717be0f0ff6b\nc60513f9022658ecd7c091487d91717be0f0ff6b 0c7390d879039d5d6fa12bd744600aec4c80718f Tester <tester@example.com> 1798277070 +0000\tcheckout: moving from feature/merged to main\n0c7390d879039d5d6fa12bd744600aec4c80718f 0c7390d879039d5d6fa12bd744600aec4c80718f Tester <tester@example.com> 1798277071 +0000\tcheckout: moving from main to feature/open\n0c7390d879039d5d6fa12bd744600aec4c80718f cef849da8a85f8a6409347b53660f4eb4964eda3 Tester <tester@example.com> 1798277071 +0000\tcommit: Did open\ncef849da8a85f8a6409347b53660f4eb4964eda3 cef849da8a85f8a6409347b53660f4eb4964eda3 Tester <tester@example.com> 1798277071 +0000\treset: moving to cef849da8a85f8a6409347b53660f4eb4964eda3\ncef849da8a85f8a6409347b53660f4eb4964eda3 0c7390d879039d5d6fa12bd744600aec4c80718f Tester <tester@example.com> 1798277071 +0000\tcheckout: moving from feature/open to main\n0c7390d879039d5d6fa12bd744600aec4c80718f f6874337ad46bb6d2ed39873bd0a39c56e8e7d7e Tester <tester@example.com> 1798277072 +0000\tmerge f6874337ad46bb6d2ed39873bd0a39c56e8e7d7e: Fast-forward\nf6874337ad46bb6d2ed39873bd0a39c56e8e7d7e 7864ffe4ebe766b557632d3e848010b22b1d4308 Tester <tester@example.com> 1798277072 +0000\tmerge 7864ffe4ebe766b557632d3e848010b22b1d4308: Fast-forward\n"
  project/.git/logs/refs/heads/main: "0000000000000000000000000000000000000000 0c7390d879039d5d6fa12bd744600aec4c80718f Tester <tester@example.com> 1798277070 +0000\tcommit (initial): Initial commit\n0c7390d879039d5d6fa12bd744600aec4c80718f f6874337ad46bb6d2ed39873bd0a39c56e8e7d7e Tester <tester@example.com> 1798277072 +0000\tmerge f6874337ad46bb6d2ed39873bd0a39c56e8e7d7e: Fast-forward\nf6874337ad46bb6d2ed39873bd0a39c56e8e7d7e 7864ffe4ebe766b557632d3e848010b22b1d4308 Tester <tester@example.com> 1798277072 +0000\tmerge 7864ffe4ebe766b557632d3e848010b22b1d4308: Fast-forward\n"
  project/.git/logs/refs/remotes/origin/feature/merged: "0000000000000000000000000000000000000000 c60513f9022658ecd7c091487d91717be0f0ff6b Tester <tester@example.com> 1798277070 +0000\tupdate by push\n"
  project/.git/logs/refs/remotes/origin/feature/open: "0000000000000000000000000000000000000000 cef849da8a85f8a6409347b53660f4eb4964eda3 Tester <tester@example.com> 1798277071 +0000\tupdate by push\n"
  project/.git/logs/refs/remotes/origin/main: "0000000000000000000000000000000000000000 0c7390d879039d5d6fa12bd744600aec4c80718f Tester <tester@example.com> 1798277070 +0000\tupdate by push\n0c7390d879039d5d6fa12bd744600aec4c80718f f6874337ad46bb6d2ed39873bd0a39c56e8e7d7e Tester <tester@example.com> 1798277072 +0000\tfetch --prune --progress --no-tags --no-write-fetch-head --no-auto-maintenance --no-recurse-submodules -- origin +refs/heads/main*:refs/phaseline/remote/heads/main* +refs/phaseline/claims/*:refs/phaseline/remote/claims/*: fast-forward\n"
  project/.git/logs/refs/remotes/origin/phaseline/records-657d95: "0000000000000000000000000000000000000000 7864ffe4ebe766b557632d3e848010b22b1d4308 Tester <tester@example.com> 1798277072 +0000\tupdate by push\n"
  project/.git/phaseline/good/main/AGENTS.md:
    blob: 688c9fda0c6b7a1363e0d126b298526ff3d453a4
  project/.git/phaseline/good/main/PLAN.md:
    blob: 7b39e598ac114c328a6fb06387e6fb7b41fac09f
  project/.git/phaseline/good/main/SPEC.md:
    blob: 2a2df9989a979c163faf82f127215b55998ee56d
  project/.git/phaseline/guarded/merged: c60513f9022658ecd7c091487d91717be0f0ff6b
  project/.git/phaseline/guarded/open: cef849da8a85f8a6409347b53660f4eb4964eda3
  project/.git/phaseline/history/704ce878b8e9.jsonl: |
    {"type":"meta","sessionId":"704ce878b8e9","created":"2026-12-26T09:24:30.482Z","model":null,"generator":"phaseline"}
    {"type":"user","turnId":"5fabd26f29f3","parentTurnId":null,"timestamp":"2026-12-26T09:24:30.482Z","content":"start_phase merged"}
    {"type":"assistant","turnId":"5fabd26f29f3","parentTurnId":null,"timestamp":"2026-12-26T09:24:30.482Z","toolCalls":[{"name":"start_phase","arguments":{"phase_id":"merged","executor_name":"test-agent"}}]}
    {"type":"tool_result","turnId":"5fabd26f29f3","parentTurnId":null,"timestamp":"2026-12-26T09:24:30.482Z","label":"start_phase merged","result":{"phase_id":"merged","name":"Phase merged","status":"in_progress","branch":"feature/merged","workspace":"$FOLDER/project","attempt":1,"brief":"","previous_attempts":[],"verify":["git --version"],"next":"Work in workspace. Call commit_phase as you go, then complete_phase or fail_phase."},"changes":[{"id":"merged","before":{"status":"pending"},"after":{"status":"in_progress"}}],"base":"0c7390d879039d5d6fa12bd744600aec4c80718f","links":{"count":1}}
    {"type":"user","turnId":"d8ca2ef0c9aa","parentTurnId":"5fabd26f29f3","timestamp":"2026-12-26T09:24:30.969Z","content":"complete_phase merged"}
    {"type":"assistant","turnId":"d8ca2ef0c9aa","parentTurnId":"5fabd26f29f3","timestamp":"2026-12-26T09:24:30.969Z","toolCalls":[{"name":"complete_phase","arguments":{"phase_id":"merged","summary":"Did merged"}}]}
    {"type":"tool_result","turnId":"d8ca2ef0c9aa","parentTurnId":"5fabd26f29f3","timestamp":"2026-12-26T09:24:30.969Z","label":"complete_phase merged","result":{"phase_id":"merged","status":"waiting","branch":"feature/merged","commit":"c60513f9022658ecd7c091487d91717be0f0ff6b","next":"The verified branch feature/merged is on \"origin\". Open a pull request into main; once it is merged, phaseline sync completes the phase."},"changes":[],"base":"0c7390d879039d5d6fa12bd744600aec4c80718f","links":{"count":2}}
    {"type":"user","turnId":"e2161ff0dd91","parentTurnId":"d8ca2ef0c9aa","timestamp":"2026-12-26T09:24:31.380Z","content":"start_phase open"}
    {"type":"assistant","turnId":"e2161ff0dd91","parentTurnId":"d8ca2ef0c9aa","timestamp":"2026-12-26T09:24:31.380Z","toolCalls":[{"name":"start_phase","arguments":{"phase_id":"open","executor_name":"test-agent"}}]}
    {"type":"tool_result","turnId":"e2161ff0dd91","parentTurnId":"d8ca2ef0c9aa","timestamp":"2026-12-26T09:24:31.380Z","label":"start_phase open","result":{"phase_id":"open","name":"Phase open","status":"in_progress","branch":"feature/open","workspace":"$FOLDER/project","attempt":1,"brief":"","previous_attempts":[],"verify":["git --version"],"next":"Work in workspace. Call commit_phase as you go, then complete_phase or fail_phase."},"changes":[{"id":"open","before":{"status":"pending"},"after":{"status":"in_progress"}}],"base":"0c7390d879039d5d6fa12bd744600aec4c80718f","links":{"count":3}}
    {"type":"user","turnId":"6bb9189fdc86","parentTurnId":"e2161ff0dd91","timestamp":"2026-12-26T09:24:31.906Z","content":"complete_phase open"}
    {"type":"assistant","turnId":"6bb9189fdc86","parentTurnId":"e2161ff0dd91","timestamp":"2026-12-26T09:24:31.906Z","toolCalls":[{"name":"complete_phase","arguments":{"phase_id":"open","summary":"Did open"}}]}
    {"type":"tool_result","turnId":"6bb9189fdc86","parentTurnId":"e2161ff0dd91","timestamp":"2026-12-26T09:24:31.906Z","label":"complete_phase open","result":{"phase_id":"open","status":"waiting","branch":"feature/open","commit":"cef849da8a85f8a6409347b53660f4eb4964eda3","next":"The verified branch feature/open is on \"origin\". Open a pull request into main; once it is merged, phaseline sync completes the phase."},"changes":[],"base":"0c7390d879039d5d6fa12bd744600aec4c80718f","links":{"count":4}}
    {"type":"user","turnId":"db794aec4a3c","parentTurnId":"6bb9189fdc86","timestamp":"2026-12-26T09:24:32.331Z","content":"sync merged"}
    {"type":"assistant","turnId":"db794aec4a3c","parentTurnId":"6bb9189fdc86","timestamp":"2026-12-26T09:24:32.331Z","toolCalls":[{"name":"sync","arguments":{}}]}
    {"type":"tool_result","turnId":"db794aec4a3c","parentTurnId":"6bb9189fdc86","timestamp":"2026-12-26T09:24:32.331Z","label":"sync merged","result":{"phase_id":"merged","status":"completed","merge_commit":"f6874337ad46bb6d2ed39873bd0a39c56e8e7d7e"},"changes":[{"id":"merged","before":{"status":"in_progress"},"after":{"status":"completed"}}],"base":"7864ffe4ebe766b557632d3e848010b22b1d4308","landed":{"phase":"merged","commit":"f6874337ad46bb6d2ed39873bd0a39c56e8e7d7e"},"links":{"count":5}}
  project/.git/phaseline/history/current-session: |
    704ce878b8e9
  project/.git/phaseline/locks: null
  project/.git/phaseline/logs/merged.verify.log: |
    $ git --version
    git version 2.39.5
  project/.git/phaseline/logs/open.verify.log: |
    $ git --version
    git version 2.39.5
  project/.git/phaseline/machines: laptop
  project/.git/phaseline/remote.json: '{"at":"2026-12-26T09:24:32Z","claims":[{"project":"","phase":"merged","stage":"published","executor":"test-agent","machine":"laptop","clone":"$CLONE","attempt":1,"branch":"feature/merged","started_at":"2026-12-26T09:24:30Z","active_at":"2026-12-26T09:24:30Z","file_scope":[],"changed":["merged.txt"],"head":"c60513f9022658ecd7c091487d91717be0f0ff6b","pushed":"c60513f9022658ecd7c091487d91717be0f0ff6b","entry":{"type":"attempt","id":"2b9547298665","date":"2026-12-26T09:24:30Z","phase":"merged","name":"Phase merged","attempt":1,"outcome":"completed","executor":"test-agent","summary":"Did merged","commit":"c60513f9022658ecd7c091487d91717be0f0ff6b","files":["merged.txt"],"checks":[{"command":"git --version","passed":true,"seconds":0}],"approvals":[]},"commit":"76a7e887bdcb1975813b0e317d7915fc2f8f1926"},{"project":"","phase":"open","stage":"published","executor":"test-agent","machine":"laptop","clone":"$CLONE","attempt":1,"branch":"feature/open","started_at":"2026-12-26T09:24:31Z","active_at":"2026-12-26T09:24:31Z","file_scope":[],"changed":["open.txt"],"head":"cef849da8a85f8a6409347b53660f4eb4964eda3","pushed":"cef849da8a85f8a6409347b53660f4eb4964eda3","entry":{"type":"attempt","id":"d1f119f2be33","date":"2026-12-26T09:24:31Z","phase":"open","name":"Phase open","attempt":1,"outcome":"completed","executor":"test-agent","summary":"Did open","commit":"cef849da8a85f8a6409347b53660f4eb4964eda3","files":["open.txt"],"checks":[{"command":"git --version","passed":true,"seconds":0}],"approvals":[]},"commit":"46dd70ddba3316fff729d3bb7ea289787efd4cdd"}],"tip":"f6874337ad46bb6d2ed39873bd0a39c56e8e7d7e"}'
  project/.git/phaseline/state.json: '{"format":1,"revision":9,"attempts":[],"closing":[],"copies":[{"key":"main","head":"7864ffe4ebe766b557632d3e848010b22b1d4308","hand_edits":[]}],"owed":[],"new_archives":[]}'
  project/.git/phaseline/tmp: null
  project/.git/refs/heads/main: |
    7864ffe4ebe766b557632d3e848010b22b1d4308
  project/.git/refs/phaseline/remote/claims/merged: |
    76a7e887bdcb1975813b0e317d7915fc2f8f1926
  project/.git/refs/phaseline/remote/claims/open: |
    46dd70ddba3316fff729d3bb7ea289787efd4cdd
  project/.git/refs/phaseline/remote/heads/feature/open: |
    cef849da8a85f8a6409347b53660f4eb4964eda3
  project/.git/refs/phaseline/remote/heads/main: |
    f6874337ad46bb6d2ed39873bd0a39c56e8e7d7e
  project/.git/refs/remotes/origin/feature/merged: |
    c60513f9022658ecd7c091487d91717be0f0ff6b
  project/.git/refs/remotes/origin/feature/open: |
    cef849da8a85f8a6409347b53660f4eb4964eda3
  project/.git/refs/remotes/origin/main: |
    f6874337ad46bb6d2ed39873bd0a39c56e8e7d7e
  project/.git/refs/remotes/origin/phaseline/records-657d95: |
    7864ffe4ebe766b557632d3e848010b22b1d4308
  project/.git/refs/tags: null
  project/.gitignore:
    blob: 397b4a7624e35fa60563a9c03b1213d93f7b6546
  project/AGENTS.md:
    blob: 688c9fda0c6b7a1363e0d126b298526ff3d453a4
  project/PLAN.md:
    blob: 7b39e598ac114c328a6fb06387e6fb7b41fac09f
  project/SPEC.md:
    blob: 2a2df9989a979c163faf82f127215b55998ee56d
  project/merged.txt:
    blob: 20b117fdd3804508359ec883abe519486f0d19dd
indexes:
  project/.git/index: "100644 397b4a7624e35fa60563a9c03b1213d93f7b6546 0\t.gitignore\n100644 688c9fda0c6b7a1363e0d126b298526ff3d453a4 0\tAGENTS.md\n100644 7b39e598ac114c328a6fb06387e6fb7b41fac09f 0\tPLAN.md\n100644 2a2df9989a979c163faf82f127215b55998ee56d 0\tSPEC.md\n100644 20b117fdd3804508359ec883abe519486f0d19dd 0\tmerged.txt\n"
holds:
  project/.git:
    - 0c7390d879039d5d6fa12bd744600aec4c80718f
    - 20b117fdd3804508359ec883abe519486f0d19dd
    - 2a2df9989a979c163faf82f127215b55998ee56d
    - 2b01b8a76c5c006851f907c55b264702f943d01c
    - 35d54e19f5d6a006cc93ad0b9ae4f89c6a66fb90
    - 397b4a7624e35fa60563a9c03b1213d93f7b6546
    - 3a1ca51e7e4af995fcdee92d6819b4027bc210a8
    - 46dd70ddba3316fff729d3bb7ea289787efd4cdd
    - 688c9fda0c6b7a1363e0d126b298526ff3d453a4
    - 6a53ecd461bca4d0bce59bbb71282a5ee31d076b
    - 76a7e887bdcb1975813b0e317d7915fc2f8f1926
    - 7864ffe4ebe766b557632d3e848010b22b1d4308
    - 7b39e598ac114c328a6fb06387e6fb7b41fac09f
    - 7c83190ff959ba6d3ba3b407b7eb96526bade613
    - 8e193ecfb7be700f4e1ffa2473a14b64f3968a13
    - a01b5add70a6ce3fb532f732cb06eef88347e4ad
    - a0e9b4d0aac51f73ae3b8cca134f2ab01fb925c2
    - a4e1d61a3dcdec679c3af4a0e9367569659d2d95
    - b136771b8afcd30114c9731a3401a1cf4970ab1e
    - c60513f9022658ecd7c091487d91717be0f0ff6b
    - cef849da8a85f8a6409347b53660f4eb4964eda3
    - d02023743a770bb0ab46613c466cda5a0fe1a2f8
    - e9a1b62221f82962b152ad068e0819e4268d83a8
    - e9fafb7ee2f4af81f15347d9f453d5a9efe1390d
    - ee4f1f2b835bc36ab53c2d6f317697788d04e932
    - f510327578a4562e26a7c64bdf061e4a49f85ee6
    - f6874337ad46bb6d2ed39873bd0a39c56e8e7d7e
    - fefefdc3ef54cc3b77af5b8bb5af3ecd3b9f64fc
  origin.git:
    - 0c7390d879039d5d6fa12bd744600aec4c80718f
    - 20b117fdd3804508359ec883abe519486f0d19dd
    - 2a2df9989a979c163faf82f127215b55998ee56d
    - 397b4a7624e35fa60563a9c03b1213d93f7b6546
    - 3a1ca51e7e4af995fcdee92d6819b4027bc210a8
    - 46dd70ddba3316fff729d3bb7ea289787efd4cdd
    - 4b825dc642cb6eb9a060e54bf8d69288fbee4904
    - 688c9fda0c6b7a1363e0d126b298526ff3d453a4
    - 6a53ecd461bca4d0bce59bbb71282a5ee31d076b
    - 76a7e887bdcb1975813b0e317d7915fc2f8f1926
    - 7864ffe4ebe766b557632d3e848010b22b1d4308
    - 7b39e598ac114c328a6fb06387e6fb7b41fac09f
    - c60513f9022658ecd7c091487d91717be0f0ff6b
    - cef849da8a85f8a6409347b53660f4eb4964eda3
    - d02023743a770bb0ab46613c466cda5a0fe1a2f8
    - e9a1b62221f82962b152ad068e0819e4268d83a8
    - e9fafb7ee2f4af81f15347d9f453d5a9efe1390d
    - ee4f1f2b835bc36ab53c2d6f317697788d04e932
    - f510327578a4562e26a7c64bdf061e4a49f85ee6
    - f6874337ad46bb6d2ed39873bd0a39c56e8e7d7e
    - fefefdc3ef54cc3b77af5b8bb5af3ecd3b9f64fc
objects:
  0c7390d879039d5d6fa12bd744600aec4c80718f:
    commit: |
      tree fefefdc3ef54cc3b77af5b8bb5af3ecd3b9f64fc
      author Tester <tester@example.com> 1798277070 +0000
      committer Tester <tester@example.com> 1798277070 +0000

      Initial commit
  20b117fdd3804508359ec883abe519486f0d19dd:
    blob: |
      merged
  2a2df9989a979c163faf82f127215b55998ee56d:
    blob: |
      ---
      verify: git --version
      remote: origin
      land: push
      ---
      # Spec
  2b01b8a76c5c006851f907c55b264702f943d01c:
    commit: |
      tree a01b5add70a6ce3fb532f732cb06eef88347e4ad
      parent 0c7390d879039d5d6fa12bd744600aec4c80718f
      parent cef849da8a85f8a6409347b53660f4eb4964eda3
      author Tester <tester@example.com> 1798277071 +0000
      committer Tester <tester@example.com> 1798277071 +0000

      Merge phase open: Phase open

      > Did open

      Phaseline-Phase: open
      Phaseline-Attempt: 1
      Phaseline-Outcome: completed
      Phaseline-Entry: d1f119f2be33 95049ee16277fc9b25dc open
  35d54e19f5d6a006cc93ad0b9ae4f89c6a66fb90:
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

      ### Phase `merged` completed (attempt 1)

      - Name: `Phase merged`
      - Date: 2026-12-26T09:24:30Z
      - Executor: `test-agent`
      - Summary: `Did merged`
      - Problems: none
      - Commit: `c60513f9022658ecd7c091487d91717be0f0ff6b`
      - Files changed:
        - `merged.txt`
      - Checks:
        - `git --version` passed in 0 s

      <!-- entry 2b9547298665 -->

      <!-- phaseline:end -->
  397b4a7624e35fa60563a9c03b1213d93f7b6546:
    blob: |
      *.log
  3a1ca51e7e4af995fcdee92d6819b4027bc210a8:
    tree: "100644 blob 397b4a7624e35fa60563a9c03b1213d93f7b6546\t.gitignore\n100644 blob 6a53ecd461bca4d0bce59bbb71282a5ee31d076b\tPLAN.md\n100644 blob 2a2df9989a979c163faf82f127215b55998ee56d\tSPEC.md\n100644 blob f510327578a4562e26a7c64bdf061e4a49f85ee6\topen.txt\n"
  46dd70ddba3316fff729d3bb7ea289787efd4cdd:
    commit: |
      tree 3a1ca51e7e4af995fcdee92d6819b4027bc210a8
      parent cef849da8a85f8a6409347b53660f4eb4964eda3
      author Tester <tester@example.com> 1798277071 +0000
      committer Tester <tester@example.com> 1798277071 +0000

      phaseline claim

      {"phase":"open","stage":"published","executor":"test-agent","attempt":1,"branch":"feature/open","started_at":"2026-12-26T09:24:31Z","active_at":"2026-12-26T09:24:31Z","file_scope":[],"changed":["open.txt"],"head":"cef849da8a85f8a6409347b53660f4eb4964eda3","pushed":"cef849da8a85f8a6409347b53660f4eb4964eda3","entry":{"type":"attempt","id":"d1f119f2be33","date":"2026-12-26T09:24:31Z","phase":"open","name":"Phase open","attempt":1,"outcome":"completed","executor":"test-agent","summary":"Did open","commit":"cef849da8a85f8a6409347b53660f4eb4964eda3","files":["open.txt"],"checks":[{"command":"git --version","passed":true,"seconds":0}],"approvals":[]},"project":"","machine":"laptop","clone":"$CLONE"}
  688c9fda0c6b7a1363e0d126b298526ff3d453a4:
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

      ### Phase `merged` completed (attempt 1)

      - Name: `Phase merged`
      - Date: 2026-12-26T09:24:30Z
      - Executor: `test-agent`
      - Summary: `Did merged`
      - Problems: none
      - Commit: `c60513f9022658ecd7c091487d91717be0f0ff6b`
      - Merged as: `f6874337ad46bb6d2ed39873bd0a39c56e8e7d7e`
      - Files changed:
        - `merged.txt`
      - Checks:
        - `git --version` passed in 0 s

      <!-- entry 2b9547298665 -->

      <!-- phaseline:end -->
  6a53ecd461bca4d0bce59bbb71282a5ee31d076b:
    blob: |
      ---
      # Typed by hand.
      phases:
        - id: merged
          name: Phase merged
        - id: open
          name: Phase open
        - id: next
          name: Phase next
      ---
  76a7e887bdcb1975813b0e317d7915fc2f8f1926:
    commit: |
      tree ee4f1f2b835bc36ab53c2d6f317697788d04e932
      parent c60513f9022658ecd7c091487d91717be0f0ff6b
      author Tester <tester@example.com> 1798277070 +0000
      committer Tester <tester@example.com> 1798277070 +0000

      phaseline claim

      {"phase":"merged","stage":"published","executor":"test-agent","attempt":1,"branch":"feature/merged","started_at":"2026-12-26T09:24:30Z","active_at":"2026-12-26T09:24:30Z","file_scope":[],"changed":["merged.txt"],"head":"c60513f9022658ecd7c091487d91717be0f0ff6b","pushed":"c60513f9022658ecd7c091487d91717be0f0ff6b","entry":{"type":"attempt","id":"2b9547298665","date":"2026-12-26T09:24:30Z","phase":"merged","name":"Phase merged","attempt":1,"outcome":"completed","executor":"test-agent","summary":"Did merged","commit":"c60513f9022658ecd7c091487d91717be0f0ff6b","files":["merged.txt"],"checks":[{"command":"git --version","passed":true,"seconds":0}],"approvals":[]},"project":"","machine":"laptop","clone":"$CLONE"}
  7864ffe4ebe766b557632d3e848010b22b1d4308:
    commit: |
      tree e9fafb7ee2f4af81f15347d9f453d5a9efe1390d
      parent f6874337ad46bb6d2ed39873bd0a39c56e8e7d7e
      author Tester <tester@example.com> 1798277072 +0000
      committer Tester <tester@example.com> 1798277072 +0000

      Record the merge of phase merged

      > Did merged

      Phaseline-Phase: merged
      Phaseline-Attempt: 1
      Phaseline-Outcome: completed
      Phaseline-Entry: 2b9547298665 c8386341f5e0e3f5b989 merged
  7b39e598ac114c328a6fb06387e6fb7b41fac09f:
    blob: |
      ---
      # Typed by hand.
      phases:
        - id: merged
          name: Phase merged
          status: completed
        - id: open
          name: Phase open
          status: in_progress
        - id: next
          name: Phase next
      ---
  7c83190ff959ba6d3ba3b407b7eb96526bade613:
    blob: |
      ---
      # Typed by hand.
      phases:
        - id: merged
          name: Phase merged
          status: completed
        - id: open
          name: Phase open
        - id: next
          name: Phase next
      ---
  8e193ecfb7be700f4e1ffa2473a14b64f3968a13:
    tree: "100644 blob 397b4a7624e35fa60563a9c03b1213d93f7b6546\t.gitignore\n100644 blob 35d54e19f5d6a006cc93ad0b9ae4f89c6a66fb90\tAGENTS.md\n100644 blob 7c83190ff959ba6d3ba3b407b7eb96526bade613\tPLAN.md\n100644 blob 2a2df9989a979c163faf82f127215b55998ee56d\tSPEC.md\n100644 blob 20b117fdd3804508359ec883abe519486f0d19dd\tmerged.txt\n"
  a01b5add70a6ce3fb532f732cb06eef88347e4ad:
    tree: "100644 blob 397b4a7624e35fa60563a9c03b1213d93f7b6546\t.gitignore\n100644 blob a4e1d61a3dcdec679c3af4a0e9367569659d2d95\tAGENTS.md\n100644 blob b136771b8afcd30114c9731a3401a1cf4970ab1e\tPLAN.md\n100644 blob 2a2df9989a979c163faf82f127215b55998ee56d\tSPEC.md\n100644 blob f510327578a4562e26a7c64bdf061e4a49f85ee6\topen.txt\n"
  a0e9b4d0aac51f73ae3b8cca134f2ab01fb925c2:
    commit: |
      tree 8e193ecfb7be700f4e1ffa2473a14b64f3968a13
      parent 0c7390d879039d5d6fa12bd744600aec4c80718f
      parent c60513f9022658ecd7c091487d91717be0f0ff6b
      author Tester <tester@example.com> 1798277070 +0000
      committer Tester <tester@example.com> 1798277070 +0000

      Merge phase merged: Phase merged

      > Did merged

      Phaseline-Phase: merged
      Phaseline-Attempt: 1
      Phaseline-Outcome: completed
      Phaseline-Entry: 2b9547298665 aeff1de370ea8017b528 merged
  a4e1d61a3dcdec679c3af4a0e9367569659d2d95:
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

      ### Phase `open` completed (attempt 1)

      - Name: `Phase open`
      - Date: 2026-12-26T09:24:31Z
      - Executor: `test-agent`
      - Summary: `Did open`
      - Problems: none
      - Commit: `cef849da8a85f8a6409347b53660f4eb4964eda3`
      - Files changed:
        - `open.txt`
      - Checks:
        - `git --version` passed in 0 s

      <!-- entry d1f119f2be33 -->

      <!-- phaseline:end -->
  b136771b8afcd30114c9731a3401a1cf4970ab1e:
    blob: |
      ---
      # Typed by hand.
      phases:
        - id: merged
          name: Phase merged
          status: in_progress
        - id: open
          name: Phase open
          status: completed
        - id: next
          name: Phase next
      ---
  c60513f9022658ecd7c091487d91717be0f0ff6b:
    commit: |
      tree ee4f1f2b835bc36ab53c2d6f317697788d04e932
      parent 0c7390d879039d5d6fa12bd744600aec4c80718f
      author Tester <tester@example.com> 1798277070 +0000
      committer Tester <tester@example.com> 1798277070 +0000

      Did merged
  cef849da8a85f8a6409347b53660f4eb4964eda3:
    commit: |
      tree 3a1ca51e7e4af995fcdee92d6819b4027bc210a8
      parent 0c7390d879039d5d6fa12bd744600aec4c80718f
      author Tester <tester@example.com> 1798277071 +0000
      committer Tester <tester@example.com> 1798277071 +0000

      Did open
  d02023743a770bb0ab46613c466cda5a0fe1a2f8:
    commit: |
      tree 4b825dc642cb6eb9a060e54bf8d69288fbee4904
      author Tester <tester@example.com> 1798277070 +0000
      committer Tester <tester@example.com> 1798277070 +0000

      phaseline claim

      {"phase":"merged","stage":"running","executor":"test-agent","attempt":1,"branch":"feature/merged","started_at":"2026-12-26T09:24:30Z","active_at":"2026-12-26T09:24:30Z","file_scope":[],"changed":[],"project":"","machine":"laptop","clone":"$CLONE"}
  e9a1b62221f82962b152ad068e0819e4268d83a8:
    commit: |
      tree 4b825dc642cb6eb9a060e54bf8d69288fbee4904
      author Tester <tester@example.com> 1798277071 +0000
      committer Tester <tester@example.com> 1798277071 +0000

      phaseline claim

      {"phase":"open","stage":"running","executor":"test-agent","attempt":1,"branch":"feature/open","started_at":"2026-12-26T09:24:31Z","active_at":"2026-12-26T09:24:31Z","file_scope":[],"changed":[],"project":"","machine":"laptop","clone":"$CLONE"}
  e9fafb7ee2f4af81f15347d9f453d5a9efe1390d:
    tree: "100644 blob 397b4a7624e35fa60563a9c03b1213d93f7b6546\t.gitignore\n100644 blob 688c9fda0c6b7a1363e0d126b298526ff3d453a4\tAGENTS.md\n100644 blob 7b39e598ac114c328a6fb06387e6fb7b41fac09f\tPLAN.md\n100644 blob 2a2df9989a979c163faf82f127215b55998ee56d\tSPEC.md\n100644 blob 20b117fdd3804508359ec883abe519486f0d19dd\tmerged.txt\n"
  ee4f1f2b835bc36ab53c2d6f317697788d04e932:
    tree: "100644 blob 397b4a7624e35fa60563a9c03b1213d93f7b6546\t.gitignore\n100644 blob 6a53ecd461bca4d0bce59bbb71282a5ee31d076b\tPLAN.md\n100644 blob 2a2df9989a979c163faf82f127215b55998ee56d\tSPEC.md\n100644 blob 20b117fdd3804508359ec883abe519486f0d19dd\tmerged.txt\n"
  f510327578a4562e26a7c64bdf061e4a49f85ee6:
    blob: |
      open
  f6874337ad46bb6d2ed39873bd0a39c56e8e7d7e:
    commit: |
      tree ee4f1f2b835bc36ab53c2d6f317697788d04e932
      parent 0c7390d879039d5d6fa12bd744600aec4c80718f
      author Tester <tester@example.com> 1798277072 +0000
      committer Tester <tester@example.com> 1798277072 +0000

      Squash
  fefefdc3ef54cc3b77af5b8bb5af3ecd3b9f64fc:
    tree: "100644 blob 397b4a7624e35fa60563a9c03b1213d93f7b6546\t.gitignore\n100644 blob 6a53ecd461bca4d0bce59bbb71282a5ee31d076b\tPLAN.md\n100644 blob 2a2df9989a979c163faf82f127215b55998ee56d\tSPEC.md\n"
  4b825dc642cb6eb9a060e54bf8d69288fbee4904:
    tree: ""
