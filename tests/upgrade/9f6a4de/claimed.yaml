files:
  origin.git/HEAD: |
    ref: refs/heads/main
  origin.git/config: "[core]\n\trepositoryformatversion = 0\n\tfilemode = true\n\tbare = true\n"
  origin.git/refs/heads/feature/claimed: |
    d4e262362fe6dc4c975479dbbd41ca62ed834a86
  origin.git/refs/heads/main: |
    07bcdc1e5a5cc3bf459a3327b5df395403568f7a
  origin.git/refs/phaseline/claims/claimed: |
    9898081a820544a79887272fd4d46b3a5aa8e29e
  origin.git/refs/tags: null
  project/.git/COMMIT_EDITMSG: |
    Begin claimed
  project/.git/HEAD: |
    ref: refs/heads/feature/claimed
  project/.git/config: "[core]\n\trepositoryformatversion = 0\n\tfilemode = true\n\tbare = false\n\tlogallrefupdates = true\n[remote \"origin\"]\n\turl = $FOLDER/origin.git\n\tfetch = +refs/heads/*:refs/remotes/origin/*\n[branch \"main\"]\n\tremote = origin\n\tmerge = refs/heads/main\n"
  project/.git/info/exclude: |
    /.phaseline/*
    !/.phaseline/audit/
  project/.git/logs/HEAD: "0000000000000000000000000000000000000000 07bcdc1e5a5cc3bf459a3327b5df395403568f7a Tester <tester@example.com> 1798214032 +0000\tcommit (initial): Initial commit\n07bcdc1e5a5cc3bf459a3327b5df395403568f7a 07bcdc1e5a5cc3bf459a3327b5df395403568f7a Tester <tester@example.com> 1798214035 +0000\tcheckout: moving from main to feature/claimed\n07bcdc1e5a5cc3bf459a3327b5df395403568f7a d4e262362fe6dc4c975479dbbd41ca62ed834a86 Tester <tester@example.com> 1798214036 +0000\tcommit: Begin claimed\n"
  project/.git/logs/refs/heads/feature/claimed: "0000000000000000000000000000000000000000 07bcdc1e5a5cc3bf459a3327b5df395403568f7a Tester <tester@example.com> 1798214035 +0000\tbranch: Created from HEAD\n07bcdc1e5a5cc3bf459a3327b5df395403568f7a d4e262362fe6dc4c975479dbbd41ca62ed834a86 Tester <tester@example.com> 1798214036 +0000\tcommit: Begin claimed\n"
  project/.git/logs/refs/heads/main: "0000000000000000000000000000000000000000 07bcdc1e5a5cc3bf459a3327b5df395403568f7a Tester <tester@example.com> 1798214032 +0000\tcommit (initial): Initial commit\n"
  project/.git/logs/refs/remotes/origin/feature/claimed: "0000000000000000000000000000000000000000 d4e262362fe6dc4c975479dbbd41ca62ed834a86 Tester <tester@example.com> 1798214037 +0000\tupdate by push\n"
  project/.git/logs/refs/remotes/origin/main: "0000000000000000000000000000000000000000 07bcdc1e5a5cc3bf459a3327b5df395403568f7a Tester <tester@example.com> 1798214032 +0000\tupdate by push\n"
  project/.git/phaseline/good/main/PLAN.md: |
    ---
    # Typed by hand.
    phases:
      - id: claimed
        name: Phase claimed
        status: in_progress
    ---
  project/.git/phaseline/good/main/SPEC.md:
    blob: 27f5a2615d5c9fc84eb3d6d6f4c283031afcbf93
  project/.git/phaseline/guarded/claimed: d4e262362fe6dc4c975479dbbd41ca62ed834a86
  project/.git/phaseline/history/251a88dfb877.jsonl: |
    {"type":"meta","sessionId":"251a88dfb877","created":"2026-12-25T15:53:55.075Z","model":null,"generator":"phaseline"}
    {"type":"user","turnId":"acb39c4e53f0","parentTurnId":null,"timestamp":"2026-12-25T15:53:55.075Z","content":"start_phase claimed"}
    {"type":"assistant","turnId":"acb39c4e53f0","parentTurnId":null,"timestamp":"2026-12-25T15:53:55.075Z","toolCalls":[{"name":"start_phase","arguments":{"phase_id":"claimed","executor_name":"test-agent"}}]}
    {"type":"tool_result","turnId":"acb39c4e53f0","parentTurnId":null,"timestamp":"2026-12-25T15:53:55.075Z","label":"start_phase claimed","result":{"phase_id":"claimed","name":"Phase claimed","status":"in_progress","branch":"feature/claimed","workspace":"$FOLDER/project","attempt":1,"brief":"","previous_attempts":[],"verify":["git --version"],"next":"Work in workspace. Call commit_phase as you go, then complete_phase or fail_phase."},"changes":[{"id":"claimed","before":{"status":"pending"},"after":{"status":"in_progress"}}],"base":"07bcdc1e5a5cc3bf459a3327b5df395403568f7a","links":{"count":1}}
    {"type":"user","turnId":"b2993f2b56ed","parentTurnId":"acb39c4e53f0","timestamp":"2026-12-25T15:53:57.180Z","content":"commit_phase claimed"}
    {"type":"assistant","turnId":"b2993f2b56ed","parentTurnId":"acb39c4e53f0","timestamp":"2026-12-25T15:53:57.180Z","toolCalls":[{"name":"commit_phase","arguments":{"phase_id":"claimed","commit_message":"Begin claimed"}}]}
    {"type":"tool_result","turnId":"b2993f2b56ed","parentTurnId":"acb39c4e53f0","timestamp":"2026-12-25T15:53:57.180Z","label":"commit_phase claimed","result":{"phase_id":"claimed","committed":true,"commit":"d4e262362fe6dc4c975479dbbd41ca62ed834a86","files":["claimed.txt"],"published":true},"changes":[],"base":"07bcdc1e5a5cc3bf459a3327b5df395403568f7a","links":{"count":2}}
  project/.git/phaseline/history/current-session: |
    251a88dfb877
  project/.git/phaseline/locks: null
  project/.git/phaseline/machines: laptop
  project/.git/phaseline/remote.json: '{"at":"2026-12-25T15:53:56Z","claims":[{"phase":"claimed","stage":"running","executor":"test-agent","attempt":1,"branch":"feature/claimed","started_at":"2026-12-25T15:53:54Z","active_at":"2026-12-25T15:53:56Z","file_scope":[],"changed":["claimed.txt"],"head":"d4e262362fe6dc4c975479dbbd41ca62ed834a86","pushed":"d4e262362fe6dc4c975479dbbd41ca62ed834a86","project":"","machine":"laptop","clone":"$CLONE","commit":"9898081a820544a79887272fd4d46b3a5aa8e29e"}],"tip":"07bcdc1e5a5cc3bf459a3327b5df395403568f7a"}'
  project/.git/phaseline/state.json: '{"format":1,"revision":3,"attempts":[{"id":"017bcc9b3158","phase":{"id":"claimed","name":"Phase claimed","status":"pending"},"number":1,"stage":"running","started_at":"2026-12-25T15:53:54Z","active_at":"2026-12-25T15:53:57Z","branch":"feature/claimed","base":"main","prepared":true,"controls_from":"07bcdc1e5a5cc3bf459a3327b5df395403568f7a","ignored":[],"copied":[],"root_dirty":[],"allowed":[],"gates":{"verify":["git --version"],"review":false,"enforce":false,"shared_files":[]},"executor":"test-agent","slot":1,"alone":true,"team":{}}],"closing":[],"copies":[{"key":"main","head":"d4e262362fe6dc4c975479dbbd41ca62ed834a86","hand_edits":[]}],"owed":[],"new_archives":[]}'
  project/.git/phaseline/tmp: null
  project/.git/refs/heads/feature/claimed: |
    d4e262362fe6dc4c975479dbbd41ca62ed834a86
  project/.git/refs/heads/main: |
    07bcdc1e5a5cc3bf459a3327b5df395403568f7a
  project/.git/refs/phaseline/remote/claims/claimed: |
    6f532f014c3c86a8796cb4feef9e16bb9a275091
  project/.git/refs/phaseline/remote/heads/main: |
    07bcdc1e5a5cc3bf459a3327b5df395403568f7a
  project/.git/refs/remotes/origin/feature/claimed: |
    d4e262362fe6dc4c975479dbbd41ca62ed834a86
  project/.git/refs/remotes/origin/main: |
    07bcdc1e5a5cc3bf459a3327b5df395403568f7a
  project/.git/refs/tags: null
  project/.gitignore:
    blob: 397b4a7624e35fa60563a9c03b1213d93f7b6546
  project/PLAN.md: |
    ---
    # Typed by hand.
    phases:
      - id: claimed
        name: Phase claimed
        status: in_progress
    ---
  project/SPEC.md:
    blob: 27f5a2615d5c9fc84eb3d6d6f4c283031afcbf93
  project/claimed.log: |
    ignored
  project/claimed.new: |
    untracked
  project/claimed.txt: |
    claimed
    uncommitted
indexes:
  project/.git/index: "100644 397b4a7624e35fa60563a9c03b1213d93f7b6546 0\t.gitignore\n100644 7b4caff8260c02bb68af037fad68be1cfc65bee7 0\tPLAN.md\n100644 27f5a2615d5c9fc84eb3d6d6f4c283031afcbf93 0\tSPEC.md\n100644 e5c454a619928405d4a045f30c2e5cf39a894d45 0\tclaimed.txt\n"
holds:
  project/.git:
    - 07bcdc1e5a5cc3bf459a3327b5df395403568f7a
    - 27f5a2615d5c9fc84eb3d6d6f4c283031afcbf93
    - 397b4a7624e35fa60563a9c03b1213d93f7b6546
    - 6c330e7f0fdbd195c5b6998547524aa99f422d02
    - 6f532f014c3c86a8796cb4feef9e16bb9a275091
    - 7b4caff8260c02bb68af037fad68be1cfc65bee7
    - 914beb744778b032e8287ba0722ecc7bb4f7fca0
    - 9898081a820544a79887272fd4d46b3a5aa8e29e
    - d4e262362fe6dc4c975479dbbd41ca62ed834a86
    - e5c454a619928405d4a045f30c2e5cf39a894d45
  origin.git:
    - 07bcdc1e5a5cc3bf459a3327b5df395403568f7a
    - 27f5a2615d5c9fc84eb3d6d6f4c283031afcbf93
    - 397b4a7624e35fa60563a9c03b1213d93f7b6546
    - 4b825dc642cb6eb9a060e54bf8d69288fbee4904
    - 6c330e7f0fdbd195c5b6998547524aa99f422d02
    - 6f532f014c3c86a8796cb4feef9e16bb9a275091
    - 7b4caff8260c02bb68af037fad68be1cfc65bee7
    - 914beb744778b032e8287ba0722ecc7bb4f7fca0
    - 9898081a820544a79887272fd4d46b3a5aa8e29e
    - d4e262362fe6dc4c975479dbbd41ca62ed834a86
    - e5c454a619928405d4a045f30c2e5cf39a894d45
objects:
  07bcdc1e5a5cc3bf459a3327b5df395403568f7a:
    commit: |
      tree 914beb744778b032e8287ba0722ecc7bb4f7fca0
      author Tester <tester@example.com> 1798214032 +0000
      committer Tester <tester@example.com> 1798214032 +0000

      Initial commit
  27f5a2615d5c9fc84eb3d6d6f4c283031afcbf93:
    blob: |
      ---
      verify: git --version
      remote: origin
      ---
      # Spec
  397b4a7624e35fa60563a9c03b1213d93f7b6546:
    blob: |
      *.log
  6c330e7f0fdbd195c5b6998547524aa99f422d02:
    tree: "100644 blob 397b4a7624e35fa60563a9c03b1213d93f7b6546\t.gitignore\n100644 blob 7b4caff8260c02bb68af037fad68be1cfc65bee7\tPLAN.md\n100644 blob 27f5a2615d5c9fc84eb3d6d6f4c283031afcbf93\tSPEC.md\n100644 blob e5c454a619928405d4a045f30c2e5cf39a894d45\tclaimed.txt\n"
  6f532f014c3c86a8796cb4feef9e16bb9a275091:
    commit: |
      tree 4b825dc642cb6eb9a060e54bf8d69288fbee4904
      author Tester <tester@example.com> 1798214034 +0000
      committer Tester <tester@example.com> 1798214034 +0000

      phaseline claim

      {"phase":"claimed","stage":"running","executor":"test-agent","attempt":1,"branch":"feature/claimed","started_at":"2026-12-25T15:53:54Z","active_at":"2026-12-25T15:53:54Z","file_scope":[],"changed":[],"project":"","machine":"laptop","clone":"$CLONE"}
  7b4caff8260c02bb68af037fad68be1cfc65bee7:
    blob: |
      ---
      # Typed by hand.
      phases:
        - id: claimed
          name: Phase claimed
      ---
  914beb744778b032e8287ba0722ecc7bb4f7fca0:
    tree: "100644 blob 397b4a7624e35fa60563a9c03b1213d93f7b6546\t.gitignore\n100644 blob 7b4caff8260c02bb68af037fad68be1cfc65bee7\tPLAN.md\n100644 blob 27f5a2615d5c9fc84eb3d6d6f4c283031afcbf93\tSPEC.md\n"
  9898081a820544a79887272fd4d46b3a5aa8e29e:
    commit: |
      tree 6c330e7f0fdbd195c5b6998547524aa99f422d02
      parent d4e262362fe6dc4c975479dbbd41ca62ed834a86
      author Tester <tester@example.com> 1798214036 +0000
      committer Tester <tester@example.com> 1798214036 +0000

      phaseline claim

      {"phase":"claimed","stage":"running","executor":"test-agent","attempt":1,"branch":"feature/claimed","started_at":"2026-12-25T15:53:54Z","active_at":"2026-12-25T15:53:56Z","file_scope":[],"changed":["claimed.txt"],"head":"d4e262362fe6dc4c975479dbbd41ca62ed834a86","pushed":"d4e262362fe6dc4c975479dbbd41ca62ed834a86","project":"","machine":"laptop","clone":"$CLONE"}
  d4e262362fe6dc4c975479dbbd41ca62ed834a86:
    commit: |
      tree 6c330e7f0fdbd195c5b6998547524aa99f422d02
      parent 07bcdc1e5a5cc3bf459a3327b5df395403568f7a
      author Tester <tester@example.com> 1798214036 +0000
      committer Tester <tester@example.com> 1798214036 +0000

      Begin claimed
  e5c454a619928405d4a045f30c2e5cf39a894d45:
    blob: |
      claimed
  4b825dc642cb6eb9a060e54bf8d69288fbee4904:
    tree: ""
