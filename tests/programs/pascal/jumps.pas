// expect: catcher { leave after }
// optional: leave
// record: --skip *[Hh][Ii][Dd][Dd][Ee][Nn]*
// absent: hidden
// holds: catcher
// output: 1
program jumps;

var
  Back: jmp_buf;
  Finished, Spins: LongInt;

procedure After;
begin
  Inc(Finished);
end;

procedure Leave;
begin
  LongJmp(Back, 1);
end;

procedure Hidden;
begin
  Leave;
end;

procedure Catcher;
begin
  if SetJmp(Back) = 0 then
    Hidden;
  for Spins := 1 to 60000000 do;
  After;
end;

begin
  Catcher;
  WriteLn(Finished);
end.
